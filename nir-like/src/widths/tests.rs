use expect_test::{Expect, expect};

use crate::error::{Analysis, Hint, guard};
use crate::{LowerPrecision, Options, select_widths};

const INTERFACE: &str = "in @m: f32 mediump\nin @h: f32\nin @v: f32x3 mediump\nin @n: i32 flat\nout @y: f32\n";

/// In `body`, a line that ends in `~` is mediump.
#[track_caller]
fn check_with(options: Options, body: &str, expected: Expect) {
    let source = format!("{INTERFACE}{body}").replace(" ~", " (mediump)");
    crate::testing::check(
        &source,
        |module, workspace| {
            if options.lower_precision == LowerPrecision::Auto && options.safe_builtins {
                let mut analyses = Vec::new();
                Analysis::of_stages(std::slice::from_ref(module), &|_, _| Hint::default(), &mut analyses);
                guard(module, &analyses[0]);
            }
            select_widths(module, &options, workspace)
        },
        expected,
    );
}

#[track_caller]
fn check(body: &str, expected: Expect) {
    check_with(Options::default(), body, expected);
}

const BETWEEN_HIGHP: &str =
    "%h = load @h\n%a = sin %h\n%r = relax %a ~\n%b = mul %r, 3.0 ~\n%c = add %b, %h\nstore @y, %c";

#[test]
fn conversions_on_loads_and_stores_are_free() {
    check(
        "%m = load @m ~\n%a = mul %m, 3.0 ~\nstore @y, %a",
        expect![[r#"
        %0: f32 = load @m
        %1: f16 = narrow %0
        %2: f16 = constant 3.0
        %3: f16 = mul %1, %2
        %4: f32 = widen %3
        store @y, %4
    "#]],
    );
}

#[test]
fn one_operation_does_not_pay_for_two_conversions() {
    check(
        BETWEEN_HIGHP,
        expect![[r#"
        %0: f32 = load @h
        %1: f32 = sin %0
        %2: f32 = constant 3.0
        %3: f32 = mul %1, %2
        %4: f32 = add %3, %0
        store @y, %4
    "#]],
    );
}

#[test]
fn all_narrows_it_anyway() {
    check_with(
        Options { lower_precision: LowerPrecision::All, ..Options::default() },
        BETWEEN_HIGHP,
        expect![[r#"
        %0: f32 = load @h
        %1: f32 = sin %0
        %2: f16 = narrow %1
        %3: f16 = constant 3.0
        %4: f16 = mul %2, %3
        %5: f32 = widen %4
        %6: f32 = add %5, %0
        store @y, %6
    "#]],
    );
}

#[test]
fn a_loop_stays_narrow_across_its_phi_but_not_its_counter() {
    check(
        "%m = load @m ~\n%h = load @h\nloop {\n%t = phi %m, %u ~\n%p = phi %m, %q ~\n%w = smoothstep f32(0.0), f32(1.0), %m ~\n%q = max %p, %w ~\n%u = add %t, 1.0 ~\n\
         %c = less %m, %u ~\nif %c {\nbreak\n}\ncontinue\n}\n%r = add %q, %h\nstore @y, %r",
        expect![[r#"
            %0: f32 = load @m
            %1: f16 = narrow %0
            %2: f32 = load @h
            loop {
              %4: f32 = phi %0, %11
              %5: f16 = phi %1, %9
              %6: f16 = constant 0.0
              %7: f16 = constant 1.0
              %8: f16 = smoothstep %6, %7, %1
              %9: f16 = max %5, %8
              %10: f32 = constant 1.0
              %11: f32 = add %4, %10
              %12: bool = less %0, %11
              if %12 {
                break
              } else {
              }
              continue
            }
            %19: f32 = widen %9
            %20: f32 = add %19, %2
            store @y, %20
        "#]],
    );
}

#[test]
fn a_private_array_narrows_with_its_accesses() {
    check(
        "local @a: f32[4] mediump\n%m = load @m ~\n%n = load @n\n%s = atan %m ~\nstore @a[%n], %s ~\n%l = load @a[2] ~\n\
         %t = atan %l ~\nstore @y, %t",
        expect![[r#"
            %0: f32 = load @m
            %1: f16 = narrow %0
            %2: i32 = load @n
            %3: f16 = atan %1
            store @a[%2], %3
            %5: i32 = constant 2
            %6: f16 = load @a[%5]
            %7: f16 = atan %6
            %8: f32 = widen %7
            store @y, %8
        "#]],
    );
}

#[test]
fn an_array_stays_wide_when_exact_accesses_leave_no_other_choice() {
    check(
        "local @a: f32[4] mediump\n%h = load @h\n%n = load @n\n%r = relax %h (mediump exact)\n\
         store @a[%n], %r (mediump exact)\n%l = load @a[2] (mediump exact)\nstore @y, %l",
        expect![[r#"
            %0: f32 = load @h
            %1: i32 = load @n
            store @a[%1], %0 (mediump exact)
            %3: i32 = constant 2
            %4: f32 = load @a[%3] (mediump exact)
            store @y, %4
        "#]],
    );
}

const GUARDED: &str =
    "%m = load @m ~\n%g = max %m, 0.000001 ~\n%l = log %g ~\n%t = smoothstep f32(0.0), f32(1.0), %l ~\nstore @y, %t";

#[test]
fn a_guard_too_small_for_16_bits_stays_wide_up_to_its_use() {
    check(
        GUARDED,
        expect![[r#"
            %0: f32 = load @m
            %1: f32 = constant 1e-6
            %2: f32 = max %0, %1
            %3: f32 = log %2
            %4: f16 = narrow %3
            %5: f16 = constant 0.0
            %6: f16 = constant 1.0
            %7: f16 = smoothstep %5, %6, %4
            %8: f32 = widen %7
            store @y, %8
        "#]],
    );
}

#[test]
fn without_safe_builtins_the_guard_narrows() {
    check_with(
        Options { safe_builtins: false, ..Options::default() },
        GUARDED,
        expect![[r#"
            %0: f32 = load @m
            %1: f16 = narrow %0
            %2: f16 = constant 1.013279e-6
            %3: f16 = max %1, %2
            %4: f16 = log %3
            %5: f16 = constant 0.0
            %6: f16 = constant 1.0
            %7: f16 = smoothstep %5, %6, %4
            %8: f32 = widen %7
            store @y, %8
        "#]],
    );
}

#[test]
fn the_length_of_an_unknown_vector_stays_wide() {
    check(
        "%v = load @v ~\n%l = length %v ~\nstore @y, %l",
        expect![[r#"
            %0: f32x3 = load @v
            %1: f32 = length %0
            store @y, %1
        "#]],
    );
}

#[test]
fn an_exact_operation_has_one_width_in_every_shader() {
    check(
        "%m = load @m ~\n%t = atan %m (mediump exact)\nstore @y, %t",
        expect![[r#"
        %0: f32 = load @m
        %1: f32 = atan %0 (mediump exact)
        store @y, %1
    "#]],
    );
}

#[test]
fn the_length_of_a_bounded_vector_narrows() {
    check(
        "%v = load @v ~\n%s = saturate %v ~\n%l = length %s ~\nstore @y, %l",
        expect![[r#"
            %0: f32x3 = load @v
            %1: f16x3 = narrow %0
            %2: f16x3 = saturate %1
            %3: f16 = length %2
            %4: f32 = widen %3
            store @y, %4
        "#]],
    );
}

#[test]
fn mix_takes_its_long_form_only_from_an_unbounded_start() {
    check(
        "%m = load @m ~\n%s = saturate %m ~\n%a = mix %s, %m, %m ~\n%b = mix %m, %a, %s ~\nstore @y, %b",
        expect![[r#"
            %0: f32 = load @m
            %1: f16 = narrow %0
            %2: f16 = saturate %1
            %3: f16 = mix %2, %1, %1
            %4: f16 = constant 1.0
            %5: f16 = sub %4, %2
            %6: f16 = mul %1, %5
            %7: f16 = mul %3, %2
            %8: f16 = add %6, %7
            %9: f32 = widen %8
            store @y, %9
        "#]],
    );
}

#[test]
fn a_sine_hash_keeps_its_fraction_bits() {
    check(
        "%m = load @m ~\n%s = sin %m ~\n%p = mul %s, 43758.5 ~\n%f = fract %p ~\n%t = smoothstep f32(0.0), f32(1.0), %f ~\nstore @y, %t",
        expect![[r#"
            %0: f32 = load @m
            %1: f32 = sin %0
            %2: f32 = constant 43758.5
            %3: f32 = mul %1, %2
            %4: f32 = fract %3
            %5: f16 = narrow %4
            %6: f16 = constant 0.0
            %7: f16 = constant 1.0
            %8: f16 = smoothstep %6, %7, %5
            %9: f32 = widen %8
            store @y, %9
        "#]],
    );
}

#[test]
fn an_unknown_vector_amid_narrow_work_is_scaled_before_it_is_normalised() {
    check(
        "%v = load @v ~\n%t = atan %v ~\n%u = normalize %t ~\n%d = dot %u, %t ~\nstore @y, %d",
        expect![[r#"
        %0: f32x3 = load @v
        %1: f16x3 = narrow %0
        %2: f16x3 = atan %1
        %3: f16x3 = abs %2
        %4: f16 = shuffle %3.x
        %5: f16 = shuffle %3.y
        %6: f16 = max %4, %5
        %7: f16 = shuffle %3.z
        %8: f16 = max %6, %7
        %9: f16x3 = shuffle %8.xxx
        %10: f16x3 = div %2, %9
        %11: f16x3 = normalize %10
        %12: f16 = dot %11, %2
        %13: f32 = widen %12
        store @y, %13
    "#]],
    );
}
