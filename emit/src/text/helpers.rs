//! Small functions that stand in for what a dialect lacks. Each is written once for each signature.

use std::fmt::Write;

use base::{Precision, Scalar, VectorType};

use super::expr::Expr;
use super::{Dialect, Emitter};

const PARAMETERS: [&str; 4] = ["a", "b", "c", "d"];

impl Emitter<'_> {
    /// Calls a function whose parameters are `a` to `d`, and whose result `formula` spells.
    pub(super) fn call_helper(
        &mut self,
        name: &str,
        result: VectorType,
        arguments: &[Expr],
        precision: Precision,
        formula: impl FnOnce(&mut Self, &[Expr]) -> String,
    ) -> Expr {
        let precision = precision.max(Precision::Medium);
        // WGSL has no overloading, so the name tells the types apart.
        let mut key = name.to_string();
        let mut types: Vec<VectorType> = arguments.iter().map(|argument| argument.ty).collect();
        types.dedup();
        types.into_iter().for_each(|ty| _ = write!(key, "_{}", self.type_name(ty)));
        if self.is_es() && arguments.iter().any(|argument| argument.ty.scalar != Scalar::Bool) {
            _ = write!(key, "_{precision}");
        }
        if !self.generated.contains_key(&key) {
            let parameters: Vec<Expr> =
                arguments.iter().zip(PARAMETERS).map(|(a, name)| Expr::atom(name, a.ty)).collect();
            let (formula, name) = (formula(self, &parameters), self.names.claim(&key));
            let qualified =
                |ty: VectorType| format!("{}{}", self.precision_word(ty.into(), Some(precision)), self.type_name(ty));
            let declare = |parameter: &Expr| match self.dialect {
                Dialect::Wgsl => format!("{parameter}: {}", qualified(parameter.ty)),
                _ => format!("{} {parameter}", qualified(parameter.ty)),
            };
            let (list, result) = (parameters.iter().map(declare).collect::<Vec<_>>().join(", "), qualified(result));
            let header = match self.dialect {
                Dialect::Wgsl => format!("fn {name}({list}) -> {result}"),
                Dialect::Msl => format!("static inline {result} {name}({list})"),
                Dialect::Glsl | Dialect::Hlsl => format!("{result} {name}({list})"),
            };
            _ = writeln!(self.helper_text, "{header} {{\n    return {formula};\n}}\n");
            self.generated.insert(key.clone(), name);
        }
        Expr::call(&self.generated[&key], arguments, result).at(Some(precision))
    }

    /// Applies an operation that a dialect has only for scalars to each lane.
    pub(super) fn call_by_lane(
        &mut self,
        name: &str,
        result: VectorType,
        arguments: &[Expr],
        precision: Precision,
        operation: impl Fn(&[Expr]) -> Expr,
    ) -> Expr {
        if result.lanes == 1 {
            return operation(arguments).typed(result);
        }
        self.call_helper(name, result, arguments, precision, |this, parameters| {
            let lane = |lane| operation(&parameters.iter().map(|whole| whole.lane(lane)).collect::<Vec<_>>());
            Expr::call(this.type_name(result), &(0..result.lanes).map(lane).collect::<Vec<_>>(), result).text
        })
    }

    /// Calls a function of the dialect. In GLSL ES an interface variable keeps its name even if that hides the function,
    /// which is then reached through a helper, since helpers come before the interface.
    pub(super) fn call_builtin(
        &mut self,
        name: &str,
        arguments: &[Expr],
        ty: VectorType,
        precision: Precision,
    ) -> Expr {
        if self.is_es() && self.names.is_taken(name) {
            return self
                .call_helper(name, ty, arguments, precision, |_, parameters| Expr::call(name, parameters, ty).text);
        }
        Expr::call(name, arguments, ty)
    }
}
