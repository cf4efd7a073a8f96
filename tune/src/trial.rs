//! A few invocations that share their uniforms, and that any compile of the program can run.

use std::borrow::Cow;
use std::sync::Arc;

use base::{Scalar, Value, Vector};
use simulate::interpreter::{Attribute, Program, Resources, Trap, Vertex, VertexId};
use simulate::{Call, Observers, Outcome, Site, Stopped, Vertices};

use crate::reading::{Reading, Record, Role, Scales};

pub struct Trial<'m> {
    pub(crate) run: Run<'m>,
    pub(crate) scales: Arc<Scales>,
    /// Whether some input is only a guess, so that the trial can show harm but never safety.
    pub(crate) is_guess: bool,
    /// Whether it is of the picture that `compare` draws from the same inputs.
    pub(crate) is_as_given: bool,
}

pub(crate) enum Run<'m> {
    Draw(Call<'m>, Vec<Site>),
    /// A quad that fills the picture wherever its vertex shader would put it, which only gives it its varyings.
    Sheet(Call<'m>, Vec<Site>, Vec<Attribute>),
    Workgroup {
        resources: Arc<Resources>,
        id: [u32; 3],
        counts: [u32; 3],
    },
}

/// Sees the index of a stage, the number of an invocation of it, and what an observer sees of that.
pub(crate) type Watcher<'w> = &'w mut dyn FnMut(usize, usize, Value, Vector);

fn place(numbers: &[f32]) -> Reading {
    let lanes: Vec<u32> = numbers.iter().map(|number| number.to_bits()).collect();
    Reading { role: Role::Place, value: Vector::from_lanes(Scalar::F32, &lanes) }
}

fn stopped(program: &Program<'_>) -> impl Fn(Trap) -> Stopped {
    let stage = program.module().language.stage;
    move |trap| Stopped { stage, trap }
}

impl Trial<'_> {
    /// Only the samples with these indices. `None` for a workgroup, whose invocations run together.
    pub(crate) fn part(&self, samples: &[usize]) -> Option<Self> {
        let chosen = |sites: &[Site]| samples.iter().map(|&index| sites[index]).collect();
        let run = match &self.run {
            Run::Draw(call, sites) => Run::Draw(call.clone(), chosen(sites)),
            Run::Sheet(call, sites, attributes) => Run::Sheet(call.clone(), chosen(sites), attributes.clone()),
            Run::Workgroup { .. } => return None,
        };
        Some(Self { run, scales: self.scales.clone(), ..*self })
    }

    /// `programs` are the stages, and only their watched operands may reach an observer.
    pub(crate) fn records(&self, programs: &[Arc<Program<'_>>]) -> Result<Vec<Record>, Stopped> {
        let (mut records, last) = (Vec::<Record>::new(), programs.len() - 1);
        let outcomes = self.watch(programs, &mut |stage, invocation, user, value| {
            // The colours show what a vertex shader's samples do.
            if stage == last {
                records.resize_with(records.len().max(invocation + 1), Record::default);
                records[invocation].see(programs[stage].module(), user, value);
            }
        })?;
        records.resize_with(self.invocations(&programs[last]), Record::default);
        for (record, Outcome { positions, colours, depth }) in records.iter_mut().zip(outcomes) {
            record.results.extend(positions.iter().map(|position| place(position)));
            if let Some(colours) = colours {
                record.results.push(place(&[depth]));
                let colour = |(location, value)| Reading { role: Role::Colour { location }, value };
                record.results.extend(colours.into_iter().map(colour));
            }
        }
        Ok(records)
    }

    /// Those of the last stage.
    pub(crate) fn invocations(&self, last: &Program<'_>) -> usize {
        match &self.run {
            Run::Draw(_, sites) | Run::Sheet(_, sites, _) => sites.len(),
            Run::Workgroup { resources, .. } => last.workgroup_size(resources).iter().product::<u32>() as usize,
        }
    }

    pub(crate) fn watch(&self, programs: &[Arc<Program<'_>>], watcher: Watcher<'_>) -> Result<Vec<Outcome>, Stopped> {
        let last = programs.len() - 1;
        let (mut call, sites): (Call<'_>, _) = match &self.run {
            Run::Draw(call, sites) | Run::Sheet(call, sites, _) => (call.clone(), sites),
            Run::Workgroup { resources, id, counts } => {
                let mut observer = |invocation, value, result| watcher(last, invocation, value, result);
                let memory = &mut Cow::Borrowed(&**resources);
                let ran = programs[last].run_workgroups(&mut [*id].into_iter(), *counts, memory, Some(&mut observer));
                return ran.map(|()| Vec::new()).map_err(stopped(&programs[last]));
            }
        };
        call.fragment.program = programs[last].clone();
        let mut positions = None;
        match (&self.run, &mut call.vertices) {
            (_, Vertices::Shaded(shader, _)) => shader.program = programs[0].clone(),
            (Run::Sheet(.., attributes), Vertices::Given(corners)) if last > 0 => {
                let mut observer = |invocation, value, result| watcher(0, invocation, value, result);
                let memory = &mut Cow::Borrowed(&*call.fragment.resources);
                let shaded = programs[0].shade_vertices(&VertexId::first(4), attributes, memory, Some(&mut observer));
                let shaded = shaded.map_err(stopped(&programs[0]))?;
                positions = Some([0, 1, 2].map(|corner| shaded[corner].position));
                let place =
                    |(corner, shaded): (&Vertex, Vertex)| Vertex { varyings: shaded.varyings, ..corner.clone() };
                *corners = corners.iter().zip(shaded).map(place).collect();
            }
            _ => {}
        }
        let watcher = std::cell::RefCell::new(watcher);
        let mut vertex = |invocation, value, result| watcher.borrow_mut()(0, invocation, value, result);
        let mut fragment = |invocation, value, result| watcher.borrow_mut()(last, invocation, value, result);
        let mut outcomes = call.shade(sites, Observers { vertex: Some(&mut vertex), fragment: Some(&mut fragment) })?;
        if let Some(positions) = positions {
            outcomes.iter_mut().for_each(|outcome| outcome.positions = positions);
        }
        Ok(outcomes)
    }
}
