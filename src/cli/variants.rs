//! `--variant`: checks a shader under several sets of macros, and says each thing once.

use std::borrow::Cow;
use std::collections::HashMap;

use super::plan::Plan;
use crate::log::printable;
use crate::{Log, Message, Options};

/// The options of each variant, or without any the plan's own.
pub fn options_of(plan: &Plan) -> impl Iterator<Item = Cow<'_, Options>> {
    let of_variant = |variant: &String| {
        let mut options = plan.options.clone();
        for definition in variant.split_whitespace().map(|word| word.trim_start_matches("-D")) {
            let (name, value) = definition.split_once('=').unwrap_or((definition, ""));
            options.define(name, value);
        }
        Cow::Owned(options)
    };
    let own = plan.args.variant.is_empty().then_some(Cow::Borrowed(&plan.options));
    plan.args.variant.iter().map(of_variant).chain(own)
}

/// The messages of all variants, in the order first found. One that some variants lack names those that have it.
pub fn check(plan: &Plan, mut check_one: impl FnMut(&Options) -> Log) -> Log {
    let variants = &plan.args.variant;
    let mut found: Vec<(Message, Vec<usize>)> = Vec::new();
    let mut positions = HashMap::new();
    for (variant, options) in options_of(plan).enumerate() {
        for message in check_one(&options).messages() {
            let key = (message.code, message.place.to_string(), message.text.clone());
            let at = *positions.entry(key).or_insert(found.len());
            match found.get_mut(at) {
                Some((_, holders)) => holders.extend((holders.last() != Some(&variant)).then_some(variant)),
                None => found.push((message.clone(), vec![variant])),
            }
        }
    }
    let mut log = Log::default();
    for (mut message, holders) in found {
        if holders.len() < variants.len() {
            let names: Vec<_> = holders.iter().map(|&at| format!("`{}`", printable(&variants[at]))).collect();
            message.notes.push(format!("only with --variant {}", names.join(", ")));
        }
        log.push(message);
    }
    log
}
