//! Scan-line OpenEXR files. Each line is compressed by itself, so any thread can pack any rows.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use exr::block::{BlockIndex, UncompressedBlock};
use exr::meta::attribute::{ChannelDescription, IntegerBounds, LineOrder, SampleType, Text};
use exr::meta::header::Header;
use exr::meta::{BlockDescription, MetaData, magic_number};
use exr::prelude::{Compression, Vec2};

use super::{PackedRows, PictureSpec};
use crate::View;
use crate::error::Cause;
use crate::tags::SOFTWARE;

pub struct Packer {
    header: [Header; 1],
    order: Vec<usize>,
}

/// The head of a file, but for its encoding.
pub fn header(spec: &PictureSpec) -> Result<Header, Cause> {
    let describe = |channel: usize| {
        let name = &spec.channels[channel];
        let text = Text::new_or_none(name).ok_or_else(|| format!("`{name}` cannot name an EXR channel"))?;
        Ok(ChannelDescription::named(text, SampleType::F32))
    };
    let channels = order(spec).into_iter().map(describe).collect::<Result<_, Cause>>()?;
    let mut header = Header::new(Text::default(), (spec.window.width(), spec.window.height()), channels);
    let [width, height] = spec.resolution.map(|size| size as usize);
    header.shared_attributes.display_window = IntegerBounds::from_dimensions((width, height));
    header.shared_attributes.pixel_aspect = spec.pixel_aspect;
    let attributes = &mut header.own_attributes;
    attributes.layer_name = None;
    attributes.layer_position = Vec2(spec.window.left, spec.window.top);
    attributes.software_name = Text::new_or_none(SOFTWARE);
    if let Some(view) = spec.view {
        attributes.world_to_camera = Some(view.world_to_camera.to_cols_array());
        attributes.world_to_normalized_device =
            Some((View::SCREEN_TO_NDC * view.world_to_screen).to_cols_array());
    }
    Ok(header)
}

/// The picture's channels in the file's order, which is alphabetical.
fn order(spec: &PictureSpec) -> Vec<usize> {
    let mut order: Vec<usize> = (0..spec.channels.len()).collect();
    order.sort_by_key(|&channel| &spec.channels[channel]);
    order
}

impl Packer {
    pub fn new(spec: &PictureSpec) -> Result<Self, Cause> {
        let header = header(spec)?.with_encoding(
            Compression::ZIP1,
            BlockDescription::ScanLines,
            LineOrder::Increasing,
        );
        Ok(Self { header: [header], order: order(spec) })
    }

    pub fn pack(&self, y: i32, values: &[f32], bytes: &mut Vec<u8>) -> Result<(), Cause> {
        let window = self.header[0].data_window();
        let width = window.size.width();
        let line = self.order.iter().flat_map(|channel| &values[channel * width..][..width]);
        let index = BlockIndex {
            layer: 0,
            pixel_position: Vec2(0, (y - window.position.y()) as usize),
            pixel_size: Vec2(width, 1),
            level: Vec2(0, 0),
        };
        let block = UncompressedBlock { index, data: line.flat_map(|value| value.to_ne_bytes()).collect() };
        Ok(block.compress_to_chunk(&self.header)?.write(bytes, 1)?)
    }
}

pub struct Sink {
    file: File,
    table_position: u64,
    /// The position of each line so far.
    table: Vec<u8>,
    position: u64,
}

impl Sink {
    pub fn start(mut file: File, packer: &Packer) -> Result<Self, Cause> {
        let mut head = Vec::new();
        magic_number::write(&mut head)?;
        MetaData::validate(&packer.header, true)?.write(&mut head)?;
        Header::write_all(&packer.header, &mut head, false)?;
        let table_position = head.len() as u64;
        head.resize(head.len() + size_of::<u64>() * packer.header[0].chunk_count, 0);
        file.write_all(&head)?;
        Ok(Self { file, table_position, table: Vec::new(), position: head.len() as u64 })
    }

    pub fn append(&mut self, rows: &PackedRows) -> io::Result<()> {
        let first = self.position;
        for &end in &rows.ends {
            self.table.extend(self.position.to_le_bytes());
            self.position = first + end as u64;
        }
        self.file.write_all(&rows.bytes)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.table_position))?;
        self.file.write_all(&self.table)
    }
}
