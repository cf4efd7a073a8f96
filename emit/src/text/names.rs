//! Names that are unique in a shader, and that mean nothing else in the target.

use std::sync::LazyLock;

use base::Name;
use rustc_hash::{FxHashMap, FxHashSet};

/// Which names a target leaves to the shader.
pub struct NameRules {
    /// Keywords, types, macros and the functions that the writer calls.
    pub reserved: LazyLock<FxHashSet<&'static str>>,
    /// A name that starts with one of these may be a macro.
    pub reserved_prefixes: &'static [&'static str],
    /// A name that starts with one of these and one of [`TEXTURE_KINDS`] may be a type.
    pub texture_prefixes: &'static [&'static str],
    pub allows_leading_underscore: bool,
    /// Whether a global name does not hide one of the library, but is ambiguous beside it. The library must have no
    /// capital letters, and no name that ends in an underscore.
    pub globals_clash_with_library: bool,
    /// Whether, as in C++, a member hides a type of its name from the members after it.
    pub members_hide_types: bool,
}

/// The words that all targets reserve, and a target's own. `float#` stands for `float3`, `float4x4` and the like.
pub fn reserved_words(own: &'static str) -> FxHashSet<&'static str> {
    include_str!("reserved.txt").split_whitespace().chain(own.split_whitespace()).collect()
}

const TEXTURE_KINDS: [&str; 11] = ["1D", "2D", "3D", "Cube", "Buffer", "External", "1d", "2d", "3d", "cube", "_buffer"];

pub struct Names {
    rules: &'static NameRules,
    /// Those that had to stay as the source has them, and so may be reserved.
    kept: FxHashSet<Name>,
    taken: FxHashSet<Name>,
    /// The last number that was tried after each stem.
    numbers: FxHashMap<Name, u32>,
}

impl Names {
    pub fn new(rules: &'static NameRules) -> Self {
        Self { rules, kept: FxHashSet::default(), taken: FxHashSet::default(), numbers: FxHashMap::default() }
    }

    pub fn is_kept(&self, name: &str) -> bool {
        self.kept.contains(name)
    }

    /// Takes a name that must stay as it is.
    pub fn keep(&mut self, name: &str) {
        self.kept.insert(name.into());
        self.avoid(name);
    }

    /// Sees to it that no later name is this one.
    pub fn avoid(&mut self, name: &str) {
        self.taken.insert(name.into());
    }

    /// A new name, as close to `wanted` as can be. Temporaries want none.
    pub fn claim(&mut self, wanted: &str) -> Name {
        self.unique(self.legal(wanted))
    }

    /// The same, outside the entry point.
    pub fn claim_global(&mut self, wanted: &str) -> Name {
        let mut stem = self.legal(wanted);
        let may_be_in_library = !stem.is_empty() && !stem.contains(char::is_uppercase) && !stem.ends_with('_');
        if self.rules.globals_clash_with_library && may_be_in_library {
            stem.push('_');
        }
        self.unique(stem)
    }

    fn unique(&mut self, stem: Name) -> Name {
        if !stem.is_empty() && self.taken.insert(stem.clone()) {
            return stem;
        }
        // `gl` is a legal name, but `gl_1` is not.
        let trimmed = stem.trim_end_matches('_');
        let joint = if self.has_reserved_prefix(&format!("{trimmed}_")) { "" } else { "_" };
        let number = self.numbers.entry(stem.clone()).or_insert(0);
        loop {
            *number += 1;
            let name = match trimmed {
                "" => Name::from(format!("t{number}")),
                stem => Name::from(format!("{stem}{joint}{number}")),
            };
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }

    fn legal(&self, wanted: &str) -> Name {
        // Every target reserves some names with two underscores in a row, or with one in front.
        let words = wanted.trim_start_matches("gl_").split(['_', '.']).filter(|word| !word.is_empty());
        let mut name = Name::from(words.collect::<Vec<_>>().join("_"));
        let keeps_underscore = wanted.starts_with('_') && self.rules.allows_leading_underscore && !name.is_empty();
        if keeps_underscore {
            name.insert(0, '_');
        }
        if name.starts_with(|first: char| first.is_ascii_digit()) || self.has_reserved_prefix(&name) {
            name.insert(0, 'v');
        }
        if self.is_reserved(&name) {
            name.push('_');
        }
        name
    }

    fn has_reserved_prefix(&self, name: &str) -> bool {
        self.rules.reserved_prefixes.iter().any(|prefix| name.starts_with(prefix))
    }

    fn is_reserved(&self, name: &str) -> bool {
        let reserved = &*self.rules.reserved;
        let unsized_name = match name.as_bytes() {
            [stem @ .., b'1'..=b'4', b'x', b'1'..=b'4'] | [stem @ .., b'1'..=b'4'] => &name[..stem.len()],
            _ => name,
        };
        let is_sized_type = unsized_name != name && reserved.contains(format!("{unsized_name}#").as_str());
        let is_of_family = self.rules.texture_prefixes.iter().any(|prefix| {
            name.strip_prefix(prefix).is_some_and(|rest| TEXTURE_KINDS.iter().any(|kind| rest.starts_with(kind)))
        });
        reserved.contains(name) || is_sized_type || is_of_family
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Target::{self, *};

    #[test]
    fn reserved_and_repeated_names_change_and_others_stay() {
        let claimed = |target: Target, wanted: &[&str]| {
            let mut names = Names::new(target.profile().names);
            wanted.iter().map(|name| names.claim(name).to_string()).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(claimed(VulkanGlsl, &["x", "x", "x_1", "", "t2", "", "a__b"]), "x x_1 x_1_1 t1 t2 t3 a_b");
        assert_eq!(
            claimed(VulkanGlsl, &["gl_FragColor", "sample", "sample", "lerp"]),
            "FragColor sample_ sample_1 lerp"
        );
        assert_eq!(claimed(Hlsl, &["lerp", "half3x3", "Texture2D", "Texture0"]), "lerp_ half3x3_ Texture2D_ Texture0");
        assert_eq!(claimed(Msl, &["kernel", "M_PI_F", "_Color", "_1"]), "kernel_ vM_PI_F Color v1");
        assert_eq!(claimed(VulkanGlsl, &["gl", "gl", "GL", "GL", "webgl_x"]), "gl gl1 GL GL1 vwebgl_x");
        assert_eq!(claimed(Hlsl, &["SPEC_CONSTANT"; 2]), "SPEC_CONSTANT SPEC_CONSTANT1");
        let globals = ["filter", "kernel", "Light"].map(|name| Names::new(Msl.profile().names).claim_global(name));
        assert_eq!(globals.join(" "), "filter_ kernel_ Light");
        assert_eq!(claimed(Wgsl, &["target", "vec3f", "s.tex", "_"]), "target_ vec3f_ s_tex t1");
    }
}
