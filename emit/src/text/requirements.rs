//! What a shader's text needs of a device, beyond what every device of its target has.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Requirements {
    /// By the target's own names, in order of name.
    pub features: Vec<&'static str>,
    /// Each limit whose default is too low, with the least value that will do.
    pub limits: Vec<(&'static str, u64)>,
}

impl Requirements {
    pub(super) fn add_feature(&mut self, name: &'static str) {
        if let Err(place) = self.features.binary_search(&name) {
            self.features.insert(place, name);
        }
    }
}
