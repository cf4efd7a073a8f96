import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

// The type checker finds undefined names, in JavaScript too.
export default defineConfig({ ignores: ['**/dist', '**/build'] }, js.configs.recommended, ts.configs.strict, { rules: { 'no-undef': 'off' } });
