//! Runs the commands of a `[test]` section.

use super::Test;
use super::commands::{Area, Assembly, Command, Scalars};
use super::words::Comparison;
use crate::backend::Mode;
use crate::backend::blend::Blend;
use crate::case::{Stop, fail};
use crate::session::{Session, read_scalar, write_scalar};

/// piglit's, for a window with eight bits a channel.
const DEFAULT_TOLERANCE: f64 = 3.0 / 256.0;

struct State<'a, 's> {
    test: &'a Test,
    session: &'a mut Session<'s>,
    clear_colour: [f64; 4],
    tolerance: [f64; 4],
    patch_vertices: u32,
    latest_unit: u32,
    blends: bool,
    blend: Blend,
}

pub(super) fn run(test: &Test, session: &mut Session<'_>) -> Result<(), Stop> {
    session.clear(test.size, [0.0; 4]);
    let tolerance = [DEFAULT_TOLERANCE; 4];
    let mut state = State {
        test,
        session,
        clear_colour: [0.0; 4],
        tolerance,
        patch_vertices: 3,
        latest_unit: 0,
        blends: false,
        blend: Blend::default(),
    };
    test.script
        .iter()
        .try_for_each(|(line, command)| state.run(command).map_err(|stop| stop.at(format!("line {line}"))))
}

impl Scalars {
    fn placed(&self) -> impl Iterator<Item = (u32, f64)> {
        (self.offset..).step_by(self.scalar.bits() as usize / 8).zip(self.numbers.iter().copied())
    }
}

impl State<'_, '_> {
    fn run(&mut self, command: &Command) -> Result<(), Stop> {
        let session = &mut *self.session;
        session.state.blend = self.blends.then_some(self.blend);
        session.state.captures = matches!(command, Command::Arrays { captures: true, .. });
        match command {
            Command::Link { .. } | Command::Nothing => {}
            Command::ClearColour(colour) => self.clear_colour = *colour,
            Command::StopClamping => session.clamps_colours = false,
            Command::Clear => session.clear(self.test.size, self.clear_colour),
            Command::Uniform(name, numbers) => {
                if !session.set_uniform(name, numbers)? {
                    return fail(format!("the program has no uniform {name}"));
                }
            }
            &Command::Rectangle { bounds, is_in_pixels, is_patch, texture_bounds } => {
                let corners = |[x, y, width, height]: [f64; 4]| {
                    [[x, y], [x + width, y], [x, y + height], [x + width, y + height]]
                };
                let size = self.test.size.map(f64::from);
                let to_clip_space = |[x, y]: [f64; 2]| [2.0 * x / size[0] - 1.0, 2.0 * y / size[1] - 1.0];
                let positions = if is_in_pixels { corners(bounds).map(to_clip_space) } else { corners(bounds) };
                if !session.set_attribute("piglit_vertex", &positions) {
                    session.set_attribute(session.first_attribute().unwrap_or(""), &positions);
                }
                if let Some(bounds) = texture_bounds {
                    session.set_attribute("piglit_texcoord", &corners(bounds));
                }
                match is_patch {
                    true => session.draw(Mode::Patches(4), &[0, 1, 2, 3])?,
                    false => self.draw(Assembly::Strip, 0, 4)?,
                }
            }
            &Command::Arrays { assembly, first, count, .. } => {
                for column in &self.test.columns {
                    if column.vertices.len() < (first + count) as usize {
                        return fail(format!("[vertex data] has only {} vertices", column.vertices.len()));
                    }
                    if !session.set_attribute(&column.name, &column.vertices) {
                        return fail(format!("the program has no vertex input {}", column.name));
                    }
                }
                self.draw(assembly, first, count)?;
            }
            &Command::Blending(blends) => self.blends = blends,
            &Command::BlendFactors(source, destination) => self.blend = Blend { source, destination, ..self.blend },
            &Command::BlendEquation(equation) => self.blend.equation = equation,
            &Command::ReadBuffer(location) => session.read_from(location)?,
            &Command::AllocateFeedback(buffer, size) => {
                let buffers = &mut session.targets.feedback;
                buffers.resize(buffers.len().max(buffer as usize + 1), Vec::new());
                buffers[buffer as usize] = vec![0; size as usize];
            }
            Command::ProbeFeedback { buffer, first, scalar, numbers } => {
                let bytes = session.targets.feedback.get(*buffer as usize).map_or(&[][..], Vec::as_slice);
                for (index, &expected) in (*first..).zip(numbers) {
                    let actual = read_scalar(bytes, 4 * index, *scalar)?;
                    if (actual - expected).abs() > self.tolerance[0] || actual.is_nan() {
                        return fail(format!(
                            "scalar {index} of feedback buffer {buffer} is {actual}; expected {expected}"
                        ));
                    }
                }
            }
            Command::PatchVertices(count) => self.patch_vertices = *count,
            Command::Compute(workgroups) => session.dispatch(*workgroups)?,
            Command::Tolerance(tolerance) => self.tolerance = *tolerance,
            Command::Probe(area, expected) => self.probe(area, expected)?,
            &Command::Allocate((kind, point), size) => *session.buffer(kind, point) = vec![0; size as usize],
            Command::Write(scalars) => {
                let bytes = session.buffer(scalars.buffer.0, scalars.buffer.1);
                scalars
                    .placed()
                    .try_for_each(|(offset, number)| write_scalar(bytes, offset, scalars.scalar, number))?;
            }
            Command::ProbeBuffer(scalars, comparison) => self.probe_buffer(scalars, *comparison)?,
            Command::Texture(unit, recipe) => {
                session.units.insert(*unit, recipe.make());
                self.latest_unit = *unit;
            }
            Command::TextureParameter(change) => match session.units.get_mut(&self.latest_unit) {
                Some(unit) => change(&mut unit.sampler),
                None => return fail("no texture has been made"),
            },
        }
        Ok(())
    }

    /// OpenGL takes flat varyings from the last vertex of a triangle and the back ends from the first, so each triangle
    /// is turned, unless a geometry shader or transform feedback would see that.
    fn draw(&mut self, assembly: Assembly, first: u32, count: u32) -> Result<(), Stop> {
        let triangle = |index: u32| match assembly {
            Assembly::Fan => [0, index + 1, index + 2],
            Assembly::Strip => [index + index % 2, index + 1 - index % 2, index + 2],
            _ => [3 * index, 3 * index + 1, 3 * index + 2],
        };
        let is_turned = !self.session.has_stage(base::Stage::Geometry) && !self.session.state.captures;
        let turn = |[a, b, c]: [u32; 3]| if is_turned { [c, a, b] } else { [a, b, c] };
        let triangles = |count| (0..count).map(triangle).flat_map(turn).map(|index| first + index).collect();
        let (mode, indices): (_, Vec<_>) = match assembly {
            Assembly::Points => (Mode::Points, (first..first + count).collect()),
            Assembly::Patches => (Mode::Patches(self.patch_vertices), (first..first + count).collect()),
            Assembly::Triangles => (Mode::Triangles, triangles(count / 3)),
            Assembly::Strip | Assembly::Fan => (Mode::Triangles, triangles(count.saturating_sub(2))),
        };
        self.session.draw(mode, &indices)
    }

    fn probe(&self, area: &Area, expected: &[f64]) -> Result<(), Stop> {
        let size = self.test.size.map(f64::from);
        let [x, y, width, height] = match *area {
            Area::All => [0.0, 0.0, size[0], size[1]],
            Area::Pixels(bounds) => bounds,
            Area::Fraction([x, y], Some([width, height])) => {
                [x * size[0], y * size[1], width * size[0], height * size[1]]
            }
            Area::Fraction([x, y], None) => {
                [(x * size[0]).min(size[0] - 1.0), (y * size[1]).min(size[1] - 1.0), 1.0, 1.0]
            }
        }
        .map(|number| number as u32);
        if width == 0 || height == 0 {
            return fail("the probe covers no pixel");
        }
        for pixel in
            (y..=y.saturating_add(height - 1)).flat_map(|y| (x..=x.saturating_add(width - 1)).map(move |x| [x, y]))
        {
            let Some(colour) = self.session.pixel(pixel) else {
                return fail(format!("pixel {pixel:?} is outside the picture"));
            };
            if !expected
                .iter()
                .zip(colour)
                .zip(self.tolerance)
                .all(|((wanted, got), most)| (wanted - got).abs() <= most)
            {
                return fail(format!("pixel {pixel:?} is {:?}; expected {expected:?}", &colour[..expected.len()]));
            }
        }
        Ok(())
    }

    fn probe_buffer(&mut self, scalars: &Scalars, comparison: Option<Comparison>) -> Result<(), Stop> {
        let (bytes, scalar) = (self.session.buffer(scalars.buffer.0, scalars.buffer.1), scalars.scalar);
        for (offset, written) in scalars.placed() {
            let (actual, expected) =
                (read_scalar(bytes, offset, scalar)?, scalar.lane_to_float(scalar.lane_from_float(written)));
            if !comparison.map_or((actual - expected).abs() <= self.tolerance[0], |holds| holds(actual, expected)) {
                return fail(format!(
                    "the value at byte {offset} is {actual}, which fails the comparison with {written}"
                ));
            }
        }
        Ok(())
    }
}
