//! Small functions that stand in for what a target lacks. Each is written once for each signature.

use std::fmt::Write;

use base::{Precision, Scalar, VectorType};

use super::Draft;
use crate::text::expr::Expr;

const PARAMETERS: [&str; 4] = ["a", "b", "c", "d"];

impl Draft<'_> {
    /// Calls a function whose parameters are `a` to `d`, and whose result `formula` spells.
    pub fn call_helper(
        &mut self,
        name: &str,
        result: VectorType,
        arguments: &[Expr],
        precision: Precision,
        formula: &dyn Fn(&Self, &[Expr]) -> String,
    ) -> Expr {
        let precision = precision.max(Precision::Medium);
        // Not every target has overloading, so the name tells the types apart.
        let mut key = name.to_string();
        let mut types: Vec<VectorType> = arguments.iter().map(|argument| argument.ty).collect();
        types.dedup();
        types.into_iter().for_each(|ty| _ = write!(key, "_{}", self.type_name(ty)));
        let takes_numbers = arguments.iter().any(|argument| argument.ty.scalar != Scalar::Bool);
        if self.profile.has_precision_qualifiers && takes_numbers {
            _ = write!(key, "_{precision}");
        }
        if !self.generated.contains_key(&key) {
            let parameters: Vec<Expr> =
                arguments.iter().zip(PARAMETERS).map(|(argument, name)| Expr::name(name, argument.ty)).collect();
            let formula = formula(self, &parameters);
            let name = self.names.claim(&key);
            self.define_helper(&name, &parameters, result, precision, &formula);
            self.generated.insert(key.clone(), name);
        }
        Expr::call(&self.generated[&key], arguments, result).at(Some(precision))
    }

    fn define_helper(
        &mut self,
        name: &str,
        parameters: &[Expr],
        result: VectorType,
        precision: Precision,
        formula: &str,
    ) {
        let syntax = self.profile.syntax;
        let declare = |parameter: &Expr| {
            syntax.declaration(&parameter.text, &self.qualified_type_name(parameter.ty, precision).into())
        };
        let list = parameters.iter().map(declare).collect::<Vec<_>>().join(", ");
        let header = syntax.function_header(name, &list, &self.qualified_type_name(result, precision));
        _ = writeln!(self.sections.helpers, "{header} {{\n    return {formula};\n}}\n");
    }

    /// Applies an operation that the target has only for scalars to each lane.
    pub fn call_by_lane(
        &mut self,
        name: &str,
        result: VectorType,
        arguments: &[Expr],
        precision: Precision,
        operation: &dyn Fn(&[Expr]) -> Expr,
    ) -> Expr {
        if result.lanes == 1 {
            return operation(arguments).typed(result);
        }
        self.call_helper(name, result, arguments, precision, &|this, parameters| {
            let lane = |lane| operation(&parameters.iter().map(|whole| whole.lane(lane)).collect::<Vec<_>>());
            Expr::call(this.type_name(result), &(0..result.lanes).map(lane).collect::<Vec<_>>(), result).text
        })
    }

    /// Calls a function of the target. If an interface variable has had to keep a name that hides the function, it is
    /// reached through a helper, since helpers come before the interface.
    pub fn call_builtin(&mut self, name: &str, arguments: &[Expr], ty: VectorType, precision: Precision) -> Expr {
        if self.names.is_kept(name) {
            return self
                .call_helper(name, ty, arguments, precision, &|_, parameters| Expr::call(name, parameters, ty).text);
        }
        Expr::call(name, arguments, ty)
    }

    /// Replaces the `$` words of a [`Spelling`](crate::text::spelling::Spelling).
    pub fn fill(&self, template: &str, ty: VectorType, operands: &[Expr]) -> String {
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap_or_default().to_string();
        for piece in pieces {
            match piece.as_bytes()[0] {
                b'T' => text += &self.type_name(ty),
                b'U' => text += &self.type_name(ty.with_scalar(Scalar::U32)),
                b'F' => text += &self.type_name(ty.with_scalar(Scalar::F32)),
                digit => text += &operands[usize::from(digit - b'0')].text,
            }
            text += &piece[1..];
        }
        text
    }

    /// A cast of bits to or from a 16-bit float, for a target that has only functions for packing one in a `uint`.
    /// `pack` and `unpack` are templates for one lane, at 32 bits.
    pub fn bitcast_half_by_packing(&mut self, expr: Expr, to: Scalar, pack: &str, unpack: &str) -> Expr {
        let (name, template, taken, given) = match to {
            Scalar::F16 => ("half_from_bits", unpack, Scalar::U32, Scalar::F32),
            _ => ("half_bits", pack, Scalar::F32, Scalar::U32),
        };
        let operand = self.convert(expr, taken);
        let ty = operand.ty.with_scalar(given);
        let lane = |lane: &[Expr]| Expr::atom(template.replace("$0", &lane[0].text), ty.with_lanes(1));
        let result = self.call_by_lane(name, ty, &[operand], Precision::High, &lane);
        self.convert(result, to)
    }
}
