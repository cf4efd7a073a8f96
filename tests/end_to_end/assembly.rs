//! Questions about `--emit spvasm` text.

use crate::support::{Folder, succeeded, text};

pub struct Assembly(pub String);

impl Assembly {
    /// Compiles the files in one run, with `flags` split at spaces. It also gives the diagnostics.
    #[track_caller]
    pub fn of_all<const N: usize>(flags: &str, files: [(&str, &str); N]) -> ([Self; N], String) {
        let folder = Folder::with(&files);
        let arguments = flags.split_whitespace().chain(["--emit", "spvasm"]).chain(files.map(|(name, _)| name));
        let output = succeeded(folder.glsl_compile(arguments));
        let read = |(name, _)| Self(std::fs::read_to_string(folder.path(&format!("{name}.spvasm"))).unwrap());
        (files.map(read), text(&output.stderr))
    }

    #[track_caller]
    pub fn of(flags: &str, name: &str, source: &str) -> Self {
        let ([assembly], _) = Self::of_all(flags, [(name, source)]);
        assembly
    }

    /// The words after each instruction that starts with `start`, such as `OpDecorate %a`.
    pub fn after(&self, start: &str) -> Vec<&str> {
        let instructions = self.0.lines().map(|line| line.split_once(" = ").map_or(line.trim(), |(_, rest)| rest));
        let rests = instructions.filter_map(|instruction| instruction.strip_prefix(start));
        rests.filter(|rest| rest.is_empty() || rest.starts_with(' ')).map(str::trim).collect()
    }

    /// The instruction that defines `id`.
    #[track_caller]
    pub fn definition(&self, id: &str) -> &str {
        let start = format!("{id} = ");
        self.0
            .lines()
            .find_map(|line| line.trim().strip_prefix(&start))
            .unwrap_or_else(|| panic!("no {id} in\n{}", self.0))
    }

    #[track_caller]
    fn number_after(&self, start: &str) -> u32 {
        self.after(start).first().unwrap_or_else(|| panic!("no {start} in\n{}", self.0)).parse().unwrap()
    }

    #[track_caller]
    pub fn location(&self, name: &str) -> u32 {
        self.number_after(&format!("OpDecorate %{name} Location"))
    }

    /// The set and binding of a variable.
    #[track_caller]
    pub fn slot(&self, name: &str) -> [u32; 2] {
        ["DescriptorSet", "Binding"].map(|decoration| self.number_after(&format!("OpDecorate %{name} {decoration}")))
    }

    /// The name and offset of each member of a struct.
    pub fn offsets(&self, name: &str) -> Vec<(&str, u32)> {
        let members =
            self.after(&format!("OpMemberName %{name}")).into_iter().map(|rest| rest.split_once(' ').unwrap());
        let offset = |index| self.number_after(&format!("OpMemberDecorate %{name} {index} Offset"));
        members.map(|(index, member)| (member.trim_matches('"'), offset(index))).collect()
    }

    /// The type of a variable, such as `v2half`.
    #[track_caller]
    pub fn type_of(&self, name: &str) -> &str {
        let pointer = self.definition(&format!("%{name}")).split(' ').nth(1).unwrap();
        self.definition(pointer).rsplit_once('%').unwrap().1
    }

    /// In alphabetical order, without `Shader`.
    pub fn capabilities(&self) -> Vec<&str> {
        let mut capabilities = self.after("OpCapability");
        capabilities.retain(|&capability| capability != "Shader");
        capabilities.sort_unstable();
        capabilities
    }
}
