//! Gives another compiler's module our sets, bindings and locations, by name, so that the same inputs feed both.

use std::collections::HashMap;

use nir::interface::{DEFAULT_BLOCK_NAME, Reflection};
use spirv::{Decoration, Op};

use crate::case::{Stop, skip};

/// Each opcode, with where its operands lie.
fn instructions(module: &[u32]) -> Vec<(Op, std::ops::Range<usize>)> {
    let (mut all, mut at) = (Vec::new(), 5);
    while let Some(end) =
        module.get(at).map(|word| at + (word >> 16).max(1) as usize).filter(|&end| end <= module.len())
    {
        all.extend(Op::from_u32(module[at] & 0xffff).map(|op| (op, at + 1..end)));
        at = end;
    }
    all
}

fn text(words: &[u32]) -> String {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).map(char::from).collect()
}

#[derive(Default)]
struct Names {
    of_ids: HashMap<u32, String>,
    of_members: HashMap<(u32, u32), String>,
    /// The type of a variable, or what a pointer or array type holds.
    inner: HashMap<u32, u32>,
    blocks: Vec<u32>,
}

impl Names {
    fn learn(&mut self, op: Op, operands: &[u32]) {
        match (op, operands) {
            (Op::Name, &[id, ref name @ ..]) => _ = self.of_ids.insert(id, text(name)),
            (Op::MemberName, &[id, index, ref name @ ..]) => _ = self.of_members.insert((id, index), text(name)),
            (Op::Variable, &[inner, id, ..])
            | (Op::TypePointer, &[id, _, inner])
            | (Op::TypeArray | Op::TypeRuntimeArray, &[id, inner, ..]) => _ = self.inner.insert(id, inner),
            (Op::Decorate, &[id, how]) if [Decoration::Block as u32, Decoration::BufferBlock as u32].contains(&how) => {
                self.blocks.push(id);
            }
            _ => {}
        }
    }

    /// As in the reflection, a block goes by the name of its type.
    fn of(&self, id: u32) -> &str {
        let mut chain = std::iter::successors(Some(id), |id| self.inner.get(id).copied()).take(self.inner.len() + 1);
        self.of_ids.get(&chain.find(|id| self.blocks.contains(id)).unwrap_or(id)).map_or("", String::as_str)
    }
}

/// Also marks as used what only the other module may use.
pub fn place_as(mut module: Vec<u32>, ours: &mut Reflection) -> Result<Vec<u32>, Stop> {
    let (instructions, mut names) = (instructions(&module), Names::default());
    instructions.iter().for_each(|(op, operands)| names.learn(*op, &module[operands.clone()]));
    for (op, operands) in instructions {
        match (op, &mut module[operands]) {
            (Op::Decorate, [id, how, value]) => match (Decoration::from_u32(*how), names.of(*id)) {
                (Some(how @ (Decoration::DescriptorSet | Decoration::Binding)), name) => {
                    let Some(resource) = ours.resources.iter_mut().find(|it| it.name == name) else {
                        return skip(format!("the other module's resource `{name}` has no namesake"));
                    };
                    resource.is_used = true;
                    *value = if how == Decoration::Binding { resource.binding } else { resource.set };
                }
                (Some(Decoration::Location), name) => {
                    if let Some(variable) =
                        ours.inputs.iter_mut().chain(&mut ours.outputs).find(|it| it.field.name == name)
                    {
                        *value = variable.field.location.unwrap_or(*value);
                    }
                }
                _ => {}
            },
            // Only in the default block does a compiler choose the offsets.
            (Op::MemberDecorate, [id, index, how, offset])
                if *how == Decoration::Offset as u32 && names.of(*id) == DEFAULT_BLOCK_NAME =>
            {
                let name = names.of_members.get(&(*id, *index)).map_or("", String::as_str);
                let Some(place) = ours.find_data(name) else {
                    return skip(format!("the other module's uniform `{name}` has no namesake"));
                };
                *offset = place.offset;
            }
            _ => {}
        }
    }
    Ok(module)
}
