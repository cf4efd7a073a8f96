//! Changes precision qualifiers in the source as it was written, and nothing else.
//!
//! The syntax tree cannot say where to edit, since a token from a macro's body has the span of the macro's use. So the
//! tokens are parsed once more, with their indices for spans (`lists`), and each token that matters is traced to the
//! text that it came from (`spots`). That text may have made other tokens too. It is edited only if they all want the
//! same edit.

mod guard;
mod lists;
mod offsets;
mod spots;

use std::collections::BTreeMap;

use base::{Order, Precision, Replacement, SourceMap, Span};
use rustc_hash::FxHashMap;

use self::guard::Guard;
use self::lists::List;
use self::offsets::Offsets;
use self::spots::{Anchor, Spot, Tracer};
use crate::Preprocessed;
use crate::ast::Site;

/// Where the qualifier of each declaration of one shader is, or would go.
#[derive(Clone, Debug)]
pub struct Sites {
    lists: Vec<List>,
    list_of: FxHashMap<Site, usize>,
    offsets: Offsets,
    /// The qualifiers that the shader defines as macros, so that writing one would not have its effect.
    redefined: Vec<Precision>,
    guard: Option<Guard>,
}

/// Why some declarations cannot change as asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub sites: Vec<Site>,
    /// Those that share their text, and so could change with them. Empty if nothing would help.
    pub tied: Vec<Site>,
}

/// Text that must stand in place of one token, or before it.
struct Request<'s> {
    list: &'s List,
    anchor: &'s Anchor,
    text: String,
}

impl Sites {
    /// `input` must have parsed.
    pub fn find(input: &Preprocessed<'_>, sources: &SourceMap) -> Self {
        let offsets = Offsets::new(sources, input.language);
        let lists = lists::read(input, sources, &Tracer::new(input, sources, &offsets));
        let list_of = lists.iter().enumerate().flat_map(|(index, list)| list.sites().map(move |site| (site, index)));
        let is_macro = |word: &Precision| input.definitions.iter().any(|it| it.name.text(&input.names) == word.name());
        Self {
            list_of: list_of.collect(),
            redefined: Precision::ALL.iter().copied().filter(is_macro).collect(),
            guard: Guard::find(input, sources, &offsets),
            lists,
            offsets,
        }
    }

    /// The qualifier that `site` shares with its siblings, or the empty span where one would go. It may be in a
    /// `#define`.
    pub fn qualifier(&self, site: Site) -> Option<Span> {
        let Anchor { in_code, in_macro } = &self.lists[*self.list_of.get(&site)?].qualifier;
        in_code.iter().chain(in_macro).find(|spot| spot.is_exact()).map(|spot| spot.span)
    }

    /// The first declarator of the statement that holds `site`.
    pub fn first_sibling(&self, site: Site) -> Site {
        self.list_of.get(&site).map_or(site, |&index| self.lists[index].first)
    }

    /// The text of a span of tokens, which a line continuation may have shifted.
    pub fn place(&self, span: Span) -> Span {
        self.offsets.as_written(span)
    }

    /// The edits that write these qualifiers, in order of place. Every other declaration keeps what it has.
    pub fn edits(&self, changes: &FxHashMap<Site, Precision>) -> Result<Vec<Replacement>, Vec<Obstacle>> {
        let mut changed: Vec<usize> = changes.keys().filter_map(|site| self.list_of.get(site).copied()).collect();
        changed.order();
        changed.dedup();
        let (mut requests, mut obstacles, mut fallback) = (Vec::new(), Vec::new(), None);
        for list in changed.into_iter().map(|index| &self.lists[index]) {
            let mut written = list.sites().filter_map(|site| changes.get(&site));
            let guard = self.guard.as_ref().filter(|_| written.any(|it| !it.is_relaxed()));
            let guarding = guard.map(|it| it.fallback_for(list.qualifier.nearest()?, &self.offsets));
            fallback = fallback.or(guarding.flatten());
            if matches!(guarding, Some(None))
                || list.sites().any(|site| changes.get(&site).is_some_and(|it| self.redefined.contains(it)))
            {
                obstacles.push(Obstacle { sites: list.sites().collect(), tied: Vec::new() });
            } else if request_changes(list, changes, &mut requests).is_none() {
                obstacles.push(Obstacle { sites: list.sites().collect(), tied: list.sites().collect() });
            }
        }
        let mut edits = self.choose_spots(&requests, &mut obstacles);
        edits.extend(fallback.cloned());
        edits.order_by_key(|edit| edit.span);
        if obstacles.is_empty() { Ok(edits) } else { Err(obstacles) }
    }

    /// Chooses a spot for each request: in the code if it can, since a macro may have uses that this compile skips.
    fn choose_spots(&self, requests: &[Request<'_>], obstacles: &mut Vec<Obstacle>) -> Vec<Replacement> {
        let mut votes = FxHashMap::<(Span, &str), u32>::default();
        for Request { anchor, text, .. } in requests {
            for spot in anchor.in_code.iter().chain(&anchor.in_macro) {
                *votes.entry((spot.span, text)).or_default() += 1;
            }
        }
        let is_agreed = |spot: &Spot, text: &str| votes[&(spot.span, text)] == spot.uses;
        let mut edits = BTreeMap::new();
        // By the spot that they could not have.
        let mut refused = BTreeMap::<Option<Span>, Obstacle>::new();
        for Request { list, anchor, text } in requests {
            match (&anchor.in_code, &anchor.in_macro) {
                (Some(spot), _) if is_agreed(spot, text) => {}
                (_, Some(spot)) if is_agreed(spot, text) => _ = edits.insert(spot.span, spot.with(text)),
                _ => {
                    let obstacle = refused.entry(anchor.nearest()).or_insert(Obstacle { sites: vec![], tied: vec![] });
                    obstacle.sites.extend(list.sites());
                    // A list that is not split needs no edit at its commas.
                    if !std::ptr::eq(*anchor, &list.qualifier) {
                        obstacle.tied.extend(list.sites());
                    }
                }
            }
        }
        for Request { anchor, text, .. } in requests {
            let is_done = anchor.in_macro.as_ref().is_some_and(|spot| edits.contains_key(&spot.span));
            if let Some(spot) = anchor.in_code.as_ref().filter(|_| !is_done) {
                edits.insert(spot.span, spot.with(text));
            }
        }
        for list in &self.lists {
            if let Some(obstacle) = list.qualifier.nearest().and_then(|span| refused.get_mut(&Some(span))) {
                obstacle.tied.extend(list.sites());
            }
        }
        obstacles.extend(refused.into_values());
        edits.into_iter().map(|(span, text)| Replacement { span, text }).collect()
    }
}

/// Adds what one statement needs. It is split wherever two neighbours differ; `None` if it cannot be.
fn request_changes<'s>(
    list: &'s List,
    changes: &FxHashMap<Site, Precision>,
    requests: &mut Vec<Request<'s>>,
) -> Option<()> {
    let mut request = |anchor, text| requests.push(Request { list, anchor, text });
    let mut previous = changes.get(&list.first);
    if let Some(precision) = previous {
        request(&list.qualifier, if list.is_qualified { precision.to_string() } else { format!("{precision} ") });
    }
    for later in &list.later {
        let precision = changes.get(&later.site);
        if std::mem::replace(&mut previous, precision) == precision {
            continue;
        }
        let prefix = list.prefix.as_ref()?.with(precision.copied());
        match &later.name {
            // The new statement starts at the name, which may be on a line of its own.
            Some(name) => {
                request(&later.comma, ";".into());
                request(name, prefix + " ");
            }
            None => request(&later.comma, format!("; {prefix}")),
        }
    }
    Some(())
}
