//! What a shader's text needs of a device, beyond what every device of its target has.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Requirements {
    /// By the target's own names, in order of name.
    pub features: Vec<&'static str>,
    /// Each limit whose default is too low, with the least value that will do.
    pub limits: Vec<(&'static str, u64)>,
    /// For MSL, in the order of the parameters.
    pub arguments: Vec<MetalArgument>,
}

/// Where a resource goes in Metal's argument tables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MetalArgument {
    /// `buffer`, `texture`, `sampler`, or `buffer_size` for a buffer that holds the size of another.
    pub kind: &'static str,
    pub index: u32,
    pub count: u32,
    /// The set and binding of the resource. Push constants have none.
    pub descriptor: Option<(u32, u32)>,
}

impl Requirements {
    pub(super) fn add_feature(&mut self, name: &'static str) {
        if let Err(place) = self.features.binary_search(&name) {
            self.features.insert(place, name);
        }
    }
}
