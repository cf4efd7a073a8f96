// A switch in the page. An application holds on to its programs, so a change takes a reload.

const KEY = 'glsl-compile-phone';
const STYLE = 'all: revert; position: fixed; left: 4px; bottom: 4px; z-index: 2147483647; padding: 2px 6px; '
  + 'font: 12px sans-serif; color: black; background: white';

/** A worker has no storage, and a sandboxed page may not use its own. */
function storage(): Storage | undefined {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}

export const isSwitchedOn = (): boolean => storage()?.getItem(KEY) !== 'off';

export function addSwitch(): void {
  if (!storage()) return;
  const box = Object.assign(document.createElement('input'), { type: 'checkbox', checked: isSwitchedOn() });
  box.addEventListener('change', () => {
    storage()?.setItem(KEY, box.checked ? 'on' : 'off');
    location.reload();
  });
  const label = document.createElement('label');
  label.style.cssText = STYLE;
  label.append(box, ' As a phone');
  // Outside the body, it survives an application that replaces the body's children.
  document.documentElement.append(label);
}
