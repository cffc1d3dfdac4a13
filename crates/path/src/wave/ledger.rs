//! Where the light that paths find is added up: by sample for the picture, and by scattering for the guide.

use glam::{Vec2, Vec3A};

use crate::guide::Lesson;

/// What one sample of a pixel came to.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    /// From the pixel's corner, in pixels.
    pub offset: Vec2,
    pub color: Vec3A,
    pub alpha: f32,
    /// Of the first surface; infinite if there is none.
    pub depth: f32,
    /// Of the first surface that is no mirror or glass.
    pub albedo: Vec3A,
    pub normal: Vec3A,
}

#[derive(Clone, Copy)]
pub struct Account {
    pub sample: u32,
    /// Twice the index of a record, plus 1 for its direct light; out of range if there is no record.
    pub entry: u32,
}

impl Account {
    pub fn of_sample(sample: usize) -> Self {
        Self { sample: sample as u32, entry: u32::MAX }
    }
}

/// One scattering of a pilot path.
pub struct Record {
    pub lesson: Lesson,
    pub parent: Account,
    /// From what its scattered and its direct light add to the sample, to what the lesson wants.
    pub scales: [f32; 2],
    pub light: [f32; 2],
}

#[derive(Default)]
pub struct Ledger {
    pub outcomes: Vec<Outcome>,
    pub is_learning: bool,
    pub records: Vec<Record>,
}

impl Ledger {
    pub fn open(&mut self, samples: usize) {
        self.outcomes.clear();
        self.outcomes.resize(samples, Outcome { depth: f32::INFINITY, ..Outcome::default() });
        self.records.clear();
        self.is_learning = false;
    }

    #[inline]
    pub fn credit(&mut self, account: Account, light: Vec3A) {
        if light.is_finite() {
            self.outcomes[account.sample as usize].color += light;
            self.enter(account, light.element_sum());
        }
    }

    #[inline]
    fn enter(&mut self, Account { entry, .. }: Account, light: f32) {
        if let Some(record) = self.records.get_mut(entry as usize / 2) {
            record.light[entry as usize % 2] += light;
        }
    }

    /// Notes the length of the first ray after a scattering.
    #[inline]
    pub fn measure(&mut self, Account { entry, .. }: Account, length: f32) {
        if let Some(Record { lesson, .. }) = self.records.get_mut(entry as usize / 2)
            && lesson.nearness == 0.0
        {
            lesson.nearness = length.recip();
        }
    }

    /// Hands each record's light up to the one before it on its path.
    pub fn settle(&mut self, lessons: &mut Vec<Lesson>) {
        while let Some(Record { lesson, parent, scales, light }) = self.records.pop() {
            self.enter(parent, light[0] + light[1]);
            let [scattered, direct] = [0, 1].map(|kind| light[kind] * scales[kind]);
            if (scattered + direct).is_finite() {
                lessons.push(Lesson { scattered, direct, ..lesson });
            }
        }
    }
}
