//! A module prepared for running. Each lane of each value gets a row, which has one word for each invocation.

use base::{Alu, IdVec, Interpolation, Qualifiers, Storage, SystemValue, Type, Value, VectorType};
use nir::{Module, Op, Structure, VariableId};
use rustc_hash::FxHashMap;

use super::address::{Address, Space};
use super::{Rounding, Trap};

/// The words that the invocations which run together may take: one gibibyte.
pub(super) const MOST_WORDS: usize = 1 << 28;

/// The row that is always zero.
pub(super) const ZERO_ROW: u32 = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Location(u32),
    System(SystemValue),
}

/// One scalar, vector or matrix column of an input or output that the shader touches.
#[derive(Clone, Copy, Debug)]
pub(super) struct Port {
    pub place: Place,
    pub ty: VectorType,
    /// The first lane that it takes in its location.
    pub component: u8,
    pub interpolation: Interpolation,
    pub first_row: u32,
}

/// A shader that is ready to run.
#[derive(Clone, Debug)]
pub struct Program<'m> {
    /// How many instructions the invocations that run together may take before [`Trap::OutOfSteps`].
    pub step_budget: u64,
    pub rounding: Rounding,
    /// The loads and samples whose 32-bit results are rounded to 16 bits all the same. At first there are none.
    pub is_rounded: IdVec<Value, bool>,
    /// Whether the depth and stencil tests need not wait for the shader.
    pub allows_early_tests: bool,
    /// With these, an observer does not see the value of each instruction, but the values that are listed for it.
    pub watched: Option<IdVec<Value, Vec<Value>>>,
    pub(super) module: &'m Module,
    pub(super) structure: Structure,
    /// The row of each lane. A computed value's rows are consecutive, and a phi's follow as many rows in which its
    /// edges leave the next value. Constants and shuffles only name rows.
    pub(super) rows: IdVec<Value, [u32; 4]>,
    pub(super) addresses: IdVec<Value, Option<Box<Address>>>,
    /// The row that holds each constant lane.
    pub(super) constants: FxHashMap<u32, u32>,
    /// Variables take the rows up to here, after [`ZERO_ROW`].
    pub(super) variable_rows: u32,
    pub(super) row_count: u32,
    pub(super) shared_words: u32,
    pub(super) inputs: Vec<Port>,
    pub(super) outputs: Vec<Port>,
}

impl<'m> Program<'m> {
    const DEFAULT_STEP_BUDGET: u64 = 10_000_000;

    pub fn new(module: &'m Module) -> Result<Self, Trap> {
        let body = &module.body;
        let mut program = Self {
            step_budget: Self::DEFAULT_STEP_BUDGET,
            rounding: Rounding::default(),
            is_rounded: IdVec::filled(false, body.len()),
            allows_early_tests: false,
            watched: None,
            module,
            structure: Structure::of(body),
            rows: IdVec::filled([ZERO_ROW; 4], body.len()),
            addresses: IdVec::filled(None, body.len()),
            constants: [(0, ZERO_ROW)].into_iter().collect(),
            variable_rows: 0,
            row_count: ZERO_ROW + 1,
            shared_words: 0,
            inputs: Vec::new(),
            outputs: Vec::new(),
        };
        let mut spaces = IdVec::filled(None, module.variables.len());
        for (variable, _) in body.insts().filter_map(|(_, inst)| inst.op.access()) {
            if spaces[variable].is_none() {
                spaces[variable] = Some(program.place_variable(variable)?);
            }
        }
        program.variable_rows = program.row_count;
        for (value, inst) in body.insts() {
            program.rows[value] = program.place_value(value)?;
            if let Some(space) = inst.op.access().and_then(|(variable, _)| spaces[variable]) {
                program.addresses[value] = Address::of(module, value, space).map(Box::new);
            }
        }
        let discards = body.insts().any(|(_, inst)| matches!(inst.op, Op::Discard | Op::Demote));
        program.allows_early_tests =
            module.layout.early_fragment_tests || !discards && program.depth_output().is_none();
        Ok(program)
    }

    pub fn module(&self) -> &'m Module {
        self.module
    }

    pub(super) fn depth_output(&self) -> Option<&Port> {
        self.outputs.iter().find(|port| port.place == Place::System(SystemValue::FragDepth))
    }

    fn place_variable(&mut self, id: VariableId) -> Result<Space, Trap> {
        let variable = &self.module.variables[id];
        if let Some(space) = Space::outside(self.module, id) {
            return Ok(space);
        }
        let scalars = self.module.types.scalar_count(variable.ty);
        if variable.storage == Storage::Shared {
            return Ok(Space::Shared(take(&mut self.shared_words, scalars)?));
        }
        let first_row = take(&mut self.row_count, scalars)?;
        if matches!(variable.storage, Storage::Input | Storage::Output) && variable.qualifiers.layout.index != Some(1) {
            let mut next = Port {
                component: 0,
                place: Place::Location(0),
                ty: VectorType::NONE,
                interpolation: Interpolation::Smooth,
                first_row,
            };
            let ports = if variable.storage == Storage::Input { &mut self.inputs } else { &mut self.outputs };
            add_ports(self.module, variable.ty, &variable.qualifiers, &mut next, ports);
        }
        Ok(Space::Rows(first_row))
    }

    fn place_value(&mut self, value: Value) -> Result<[u32; 4], Trap> {
        let body = &self.module.body;
        let (inst, operands) = (&body[value], body.operands(value));
        let lanes = usize::from(inst.ty.lanes);
        let mut rows = [ZERO_ROW; 4];
        if let Some(constant) = body.as_constant(value) {
            for (row, &lane) in rows.iter_mut().zip(constant.as_slice()) {
                *row = match self.constants.get(&lane) {
                    Some(&known) => known,
                    None => take(&mut self.row_count, 1)?,
                };
                self.constants.insert(lane, *row);
            }
            return Ok(rows);
        }
        match inst.op {
            Op::Undefined => {}
            Op::Alu(Alu::Widen | Alu::Relax) => rows = self.rows[operands[0]],
            Op::Shuffle(shuffle) => {
                for (lane, row) in rows.iter_mut().enumerate().take(lanes) {
                    let (operand, operand_lane) = shuffle.get(lane);
                    *row = self.rows[operands[operand]][usize::from(operand_lane)];
                }
            }
            _ => {
                let incoming = if inst.op == Op::Phi { lanes } else { 0 };
                let first = take(&mut self.row_count, (incoming + lanes) as u64)? + incoming as u32;
                rows.iter_mut().zip(first..).take(lanes).for_each(|(row, index)| *row = index);
            }
        }
        Ok(rows)
    }
}

/// Advances `counter` by `count`, and gives its old value.
fn take(counter: &mut u32, count: u64) -> Result<u32, Trap> {
    let end = count.saturating_add((*counter).into());
    if end > MOST_WORDS as u64 { Err(Trap::TooLarge) } else { Ok(std::mem::replace(counter, end as u32)) }
}

/// Lists the ports of a variable or member. `next` describes the first of them, unless `qualifiers` say otherwise.
fn add_ports(module: &Module, ty: Type, qualifiers: &Qualifiers, next: &mut Port, ports: &mut Vec<Port>) {
    let outer_interpolation = next.interpolation;
    let component = qualifiers.layout.component.unwrap_or(0) as u8;
    if qualifiers.interpolation != Interpolation::Smooth {
        next.interpolation = qualifiers.interpolation;
    }
    if let Some(place) = qualifiers.system.map(Place::System).or(qualifiers.layout.location.map(Place::Location)) {
        next.place = place;
    }
    if let Some(ty) = ty.as_vector() {
        ports.push(Port { ty, component, ..*next });
        next.first_row += u32::from(ty.lanes);
        if let Place::Location(location) = &mut next.place {
            *location = location.saturating_add(1);
        }
    } else if let Type::Struct(id) = ty {
        for member in &module.types[id].members {
            add_ports(module, member.ty, &member.qualifiers, next, ports);
        }
    } else if let Some(child) = module.types.child(ty, 0) {
        let mut of_element = Qualifiers::default();
        of_element.layout.component = qualifiers.layout.component;
        for _ in 0..module.types.child_count(ty).unwrap_or(0) {
            add_ports(module, child, &of_element, next, ports);
        }
    }
    next.interpolation = outer_interpolation;
}
