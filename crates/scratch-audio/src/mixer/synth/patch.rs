//! The parameters of a timbre. Times are in seconds, and a decay is the time to fall to 1/e.

pub const MAX_PARTIALS: usize = 10;

#[derive(Clone, Copy)]
pub struct Patch {
    /// Frequencies as multiples of the note's, and their relative gains.
    pub partials: [(f32, f32); MAX_PARTIALS],
    /// The root mean square of the partials together, before they decay.
    pub level: f32,
    pub attack: f32,
    pub decay: f32,
    /// How much faster a partial decays for each multiple above the note.
    pub damping: f32,
    pub release: f32,
    /// The vibrato's depth, as a fraction of the frequency.
    pub vibrato: f32,
    /// The initial frequency offset as a fraction, and its decay.
    pub bend: (f32, f32),
    pub noise: Noise,
    /// The number of repeated attacks, and the interval between them.
    pub strokes: (f32, f32),
}

#[derive(Clone, Copy)]
pub struct Noise {
    pub level: f32,
    pub frequency: f32,
    /// The band's centre divided by its width.
    pub quality_factor: f32,
    pub decay: f32,
}

impl Patch {
    /// Creates a sustained tone from `initial_partials`.
    pub const fn partials(initial_partials: &[(f32, f32)]) -> Self {
        let mut partials = [(1.0, 0.0); MAX_PARTIALS];
        partials.split_at_mut(initial_partials.len()).0.copy_from_slice(initial_partials);
        Self {
            partials,
            level: 0.13,
            attack: 0.001,
            decay: f32::INFINITY,
            damping: 0.0,
            release: 0.01,
            vibrato: 0.0,
            bend: (0.0, 1.0),
            noise: Noise { level: 0.0, frequency: 1000.0, quality_factor: 1.0, decay: 1.0 },
            strokes: (0.0, 1.0),
        }
    }

    /// Creates a sustained tone whose first harmonics have `gains`.
    pub const fn harmonics(gains: &[f32]) -> Self {
        let mut patch = Self::partials(&[]);
        let mut n = 0;
        while n < gains.len() {
            patch.partials[n] = ((n + 1) as f32, gains[n]);
            n += 1;
        }
        patch
    }

    /// Makes the tone decay, and raises its level to compensate.
    pub const fn percussive(self, decay: f32, damping: f32) -> Self {
        Self { decay, damping, level: 0.22, ..self }
    }

    pub const fn level(self, level: f32) -> Self {
        Self { level, ..self }
    }

    pub const fn attack(self, attack: f32) -> Self {
        Self { attack, ..self }
    }

    pub const fn release(self, release: f32) -> Self {
        Self { release, ..self }
    }

    pub const fn vibrato(self, vibrato: f32) -> Self {
        Self { vibrato, ..self }
    }

    pub const fn bend(self, fraction: f32, decay: f32) -> Self {
        Self { bend: (fraction, decay), ..self }
    }

    pub const fn noise(self, level: f32, frequency: f32, quality_factor: f32, decay: f32) -> Self {
        Self { noise: Noise { level, frequency, quality_factor, decay }, ..self }
    }

    pub const fn strokes(self, count: u8, interval: f32) -> Self {
        Self { strokes: (count as f32, interval), ..self }
    }
}
