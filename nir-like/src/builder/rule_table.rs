//! The algebraic rules. None makes code worse. The matcher tries both orders of a commutative opcode.

use base::{Alu, Scalar};

use super::rules::{Hole, Pattern, Rule, Rules, needs};

macro_rules! pattern {
    (($op:ident $($operand:tt)*)) => { Pattern::Op(Alu::$op, &[$(pattern!($operand)),*]) };
    (($number:literal)) => { pattern!($number) };
    ($hole:ident) => { Pattern::Hole(Hole::$hole) };
    ($number:literal) => { Pattern::Number($number as f64) };
}

macro_rules! rules {
    ($($name:ident: $licence:ident $types:ident ($root:ident $($operand:tt)*) => $replacement:tt;)*) => {
        pub(super) static RULES: &[Rule] = &[$(Rule {
            #[cfg(test)]
            name: stringify!($name),
            licence: Rules::$licence,
            applies_to: $types,
            root: Alu::$root,
            operands: &[$(pattern!($operand)),*],
            replacement: pattern!($replacement),
            needs: needs(&[$(pattern!($operand)),*]),
        },)*];
    };
}

fn any(_: Scalar) -> bool {
    true
}

fn float(scalar: Scalar) -> bool {
    scalar.is_float()
}

fn int(scalar: Scalar) -> bool {
    scalar.is_int()
}

fn signed(scalar: Scalar) -> bool {
    !scalar.is_unsigned()
}

fn boolean(scalar: Scalar) -> bool {
    scalar == Scalar::Bool
}

fn discrete(scalar: Scalar) -> bool {
    !scalar.is_float()
}

rules! {
    double_negation:         Exact   any      (Neg (Neg x)) => x;
    abs_of_abs:              Exact   any      (Abs (Abs x)) => (Abs x);
    abs_of_negation:         Exact   any      (Abs (Neg x)) => (Abs x);
    add_zero:                Inexact any      (Add x 0) => x;
    add_negation:            Exact   signed   (Add x (Neg y)) => (Sub x y);
    add_two_constants:       Exact   int      (Add (Add x k) l) => (Add x (Add k l));
    subtract_zero:           Inexact any      (Sub x 0) => x;
    subtract_from_zero:      Inexact signed   (Sub 0 x) => (Neg x);
    subtract_itself:         Exact   int      (Sub x x) => 0;
    subtract_negation:       Exact   signed   (Sub x (Neg y)) => (Add x y);
    subtract_twice_from_one: Inexact any      (Sub 1 (Sub 1 x)) => x;
    multiply_by_one:         Exact   any      (Mul x 1) => x;
    multiply_by_zero:        Inexact any      (Mul x 0) => 0;
    multiply_by_minus_one:   Exact   any      (Mul x (-1)) => (Neg x);
    multiply_negations:      Exact   signed   (Mul (Neg x) (Neg y)) => (Mul x y);
    multiply_two_constants:  Inexact any      (Mul (Mul x k) l) => (Mul x (Mul k l));
    divide_by_one:           Exact   any      (Div x 1) => x;
    reciprocal_of_root:      Inexact float    (Div 1 (Sqrt x)) => (InverseSqrt x);
    remainder_of_one:        Exact   int      (Rem x 1) => 0;
    mod_one:                 Exact   float    (Mod x 1) => (Fract x);
    min_of_itself:           Exact   any      (Min x x) => x;
    saturate_from_min:       Inexact float    (Min (Max x 0) 1) => (Saturate x);
    min_of_saturated:        Exact   float    (Min (Saturate x) 1) => (Saturate x);
    max_of_itself:           Exact   any      (Max x x) => x;
    saturate_from_max:       Inexact float    (Max (Min x 1) 0) => (Saturate x);
    max_of_saturated:        Exact   float    (Max (Saturate x) 0) => (Saturate x);
    saturate_from_clamp:     Inexact float    (Clamp x 0 1) => (Saturate x);
    saturate_twice:          Exact   float    (Saturate (Saturate x)) => (Saturate x);
    floor_twice:             Exact   float    (Floor (Floor x)) => (Floor x);
    mix_at_start:            Inexact float    (Mix x y 0) => x;
    mix_at_end:              Inexact float    (Mix x y 1) => y;
    mix_of_equals:           Inexact float    (Mix x x z) => x;
    mix_from_zero:           Inexact float    (Mix 0 y z) => (Mul y z);
    mix_by_bool:             Inexact float    (Mix x y (Convert b)) => (Select b y x);
    power_of_one:            Inexact float    (Pow x 1) => x;
    power_of_two:            Inexact float    (Pow x 2) => (Mul x x);
    power_of_a_half:         Inexact float    (Pow x 0.5) => (Sqrt x);
    two_to_the_power:        Inexact float    (Pow 2 x) => (Exp2 x);
    dot_with_zero:           Inexact float    (Dot x 0) => 0;

    equal_to_itself:         Exact   discrete (Equal x x) => 1;
    equal_to_true:           Exact   boolean  (Equal x 1) => x;
    equal_to_false:          Exact   boolean  (Equal x 0) => (Not x);
    unequal_to_itself:       Exact   discrete (NotEqual x x) => 0;
    unequal_to_false:        Exact   boolean  (NotEqual x 0) => x;
    converted_bool_is_set:   Exact   any      (NotEqual (Convert b) 0) => b;
    select_first:            Exact   any      (Select 1 x y) => x;
    select_second:           Exact   any      (Select 0 x y) => y;
    select_of_equals:        Exact   any      (Select b x x) => x;
    select_by_negation:      Exact   any      (Select (Not b) x y) => (Select b y x);
    select_or_false:         Exact   boolean  (Select b x 0) => (And b x);
    select_true_or:          Exact   boolean  (Select b 1 y) => (Or b y);
    select_false_or:         Exact   boolean  (Select b 0 y) => (And (Not b) y);
    double_not:              Exact   any      (Not (Not x)) => x;
    not_equal:               Exact   boolean  (Not (Equal x y)) => (NotEqual x y);
    not_unequal:             Exact   boolean  (Not (NotEqual x y)) => (Equal x y);
    and_itself:              Exact   any      (And x x) => x;
    and_zero:                Exact   any      (And x 0) => 0;
    and_true:                Exact   boolean  (And x 1) => x;
    or_itself:               Exact   any      (Or x x) => x;
    or_zero:                 Exact   any      (Or x 0) => x;
    or_true:                 Exact   boolean  (Or x 1) => 1;
    xor_itself:              Exact   any      (Xor x x) => 0;
    xor_zero:                Exact   any      (Xor x 0) => x;
    shift_left_by_zero:      Exact   any      (ShiftLeft x 0) => x;
    shift_right_by_zero:     Exact   any      (ShiftRight x 0) => x;

    bitcast_back:            Exact   any      (Bitcast (Bitcast x)) => x;
    narrow_undoes_widen:     Exact   any      (Narrow (Widen x)) => x;
}
