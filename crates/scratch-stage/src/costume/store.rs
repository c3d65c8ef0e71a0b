//! Loads costumes lazily, and caches their documents, images, silhouettes and convex hulls.
//!
//! A costume never changes, since caches and the pen log refer to it by id. What a project creates while it runs, such
//! as each state of some text, is a new *transient* costume, and is garbage collected.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::metrics::{Metrics, MipLevel};
use crate::bitmap::BitmapFile;
use crate::cache::SizedCache;
use crate::effects::EffectParams;
use crate::error::CostumeError;
use crate::hull::compute_hull;
use crate::image_buffer::Image;
use crate::silhouette::Silhouette;
use crate::svg::{self, Dialect, Document, ProjectFonts};
use crate::text::{ScaledText, TextLayout, WidthCache};

/// A costume as a project describes it.
#[derive(Clone)]
pub struct CostumeSource {
    /// Identifies the costume in warnings.
    pub label: String,
    /// Whether the file is an SVG. Otherwise its format is detected from its content.
    pub is_svg: bool,
    /// A bitmap's pixels per stage unit. As in Scratch, any value but 1 counts as 2.
    pub bitmap_resolution: f64,
    /// In the file's own units, from its top left. `None` is the centre.
    pub rotation_center: Option<[f64; 2]>,
    /// Reads the file, or returns `None` if it is missing. Called when the costume is first needed, and again after
    /// a cache eviction.
    pub bytes: Arc<dyn Fn() -> Option<Vec<u8>> + Send + Sync>,
}

impl CostumeSource {
    fn read_file(&self) -> Result<Vec<u8>, CostumeError> {
        (self.bytes)().ok_or(CostumeError::MissingFile)
    }
}

/// Identifies a costume on one [`Stage`](crate::Stage).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CostumeId {
    index: u32,
    /// 0 unless the costume is transient. It tells apart the costumes that have had the same index.
    generation: u32,
}

impl CostumeId {
    #[inline]
    pub(crate) fn is_transient(self) -> bool {
        self.generation != 0
    }
}

/// What a transient costume counts for besides its source, since the caches hold its images.
const TRANSIENT_OVERHEAD: usize = 16 << 10;

/// Replaces a missing or invalid costume. Like Scratch's, it is opaque everywhere.
const PLACEHOLDER_SVG: &str = r##"<svg viewBox="0 0 128 128" preserveAspectRatio="none">
<path fill="#ccc" d="M0 0h128v128H0z"/>
<path fill="none" stroke="#000" stroke-width="9" stroke-linecap="round"
 d="M45 44c0-26 39-26 39 0c0 17-20 17-20 38m0 19v1"/></svg>"##;

enum Content {
    File(CostumeSource),
    /// With its layout, once the metrics are known.
    Text(Arc<ScaledText>, Option<TextLayout>),
}

struct Costume {
    content: Content,
    generation: u32,
    metrics: Option<Metrics>,
    /// False until `metrics` is known.
    contains_center: bool,
    is_placeholder: bool,
    /// Whether the document's warnings have been reported, which must not happen again after an eviction.
    has_been_parsed: bool,
    /// Not yet clamped by the costume's size, which may be unknown.
    max_drawn_level: MipLevel,
}

/// The garbage collector's record of a transient costume.
struct Transient {
    byte_count: usize,
    /// Whether it is a root, until [`Costumes::release`].
    is_retained: bool,
}

impl Costume {
    fn new(content: Content, generation: u32) -> Costume {
        Costume {
            content,
            generation,
            metrics: None,
            contains_center: false,
            is_placeholder: false,
            has_been_parsed: false,
            max_drawn_level: MipLevel::MIN,
        }
    }

    fn get_source(&self) -> Result<&CostumeSource, CostumeError> {
        match &self.content {
            Content::File(source) => Ok(source),
            Content::Text(..) => Err(CostumeError::MissingFile),
        }
    }

    fn get_label(&self) -> &str {
        self.get_source().map_or("text", |source| &source.label)
    }

    fn is_svg(&self) -> bool {
        self.get_source().is_ok_and(|source| source.is_svg)
    }
}

type HullKey = (CostumeId, MipLevel, [Option<u64>; 4]);

pub(crate) struct Costumes {
    pixel_limit: u64,
    dialect: Dialect,
    pub(crate) fonts: ProjectFonts,
    costumes: Vec<Costume>,
    transients: FxHashMap<CostumeId, Transient>,
    texts: FxHashMap<Arc<ScaledText>, CostumeId>,
    free_indexes: Vec<u32>,
    last_generation: u32,
    /// The sum of `byte_count` over `transients`.
    pub(crate) transient_byte_count: usize,
    text_widths: WidthCache,
    has_warned_of_text: bool,
    documents: SizedCache<CostumeId, Arc<Document>>,
    images: SizedCache<(CostumeId, MipLevel), Arc<Image>>,
    silhouettes: SizedCache<(CostumeId, MipLevel), Arc<Silhouette>>,
    hulls: SizedCache<HullKey, Arc<[[f32; 2]]>>,
    warnings: Vec<String>,
}

impl Costumes {
    pub(crate) fn new(pixel_limit: u64, dialect: Dialect) -> Costumes {
        Costumes {
            pixel_limit,
            dialect,
            fonts: ProjectFonts::default(),
            costumes: Vec::new(),
            transients: FxHashMap::default(),
            texts: FxHashMap::default(),
            free_indexes: Vec::new(),
            last_generation: 0,
            transient_byte_count: 0,
            text_widths: SizedCache::new(4 << 20),
            has_warned_of_text: false,
            documents: SizedCache::new(32 << 20),
            images: SizedCache::new(128 << 20),
            silhouettes: SizedCache::new(64 << 20),
            hulls: SizedCache::new(8 << 20),
            warnings: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, source: CostumeSource) -> CostumeId {
        self.costumes.push(Costume::new(Content::File(source), 0));
        CostumeId { index: self.costumes.len() as u32 - 1, generation: 0 }
    }

    /// Adds a transient costume whose file has `byte_count` bytes. It is kept at least until [`Self::release`].
    pub(crate) fn add_retained(&mut self, source: CostumeSource, byte_count: usize) -> CostumeId {
        self.add_transient(Content::File(source), Transient { byte_count, is_retained: true })
    }

    pub(crate) fn release(&mut self, id: CostumeId) {
        if let Some(transient) = self.transients.get_mut(&id) {
            transient.is_retained = false;
        }
    }

    /// Returns the transient costume that shows `text`.
    pub(crate) fn intern_text(&mut self, text: ScaledText) -> CostumeId {
        if let Some(&id) = self.texts.get(&text) {
            return id;
        }
        let (transient, text) = (Transient { byte_count: text.byte_count(), is_retained: false }, Arc::new(text));
        let id = self.add_transient(Content::Text(Arc::clone(&text), None), transient);
        self.texts.insert(text, id);
        id
    }

    fn add_transient(&mut self, content: Content, mut transient: Transient) -> CostumeId {
        self.last_generation = self.last_generation.checked_add(1).unwrap_or(1);
        let costume = Costume::new(content, self.last_generation);
        let index = self.free_indexes.pop().unwrap_or(self.costumes.len() as u32);
        match self.costumes.get_mut(index as usize) {
            Some(slot) => *slot = costume,
            None => self.costumes.push(costume),
        }
        let id = CostumeId { index, generation: self.last_generation };
        transient.byte_count += TRANSIENT_OVERHEAD;
        self.transient_byte_count += transient.byte_count;
        self.transients.insert(id, transient);
        id
    }

    /// Frees the transient costumes that are neither retained nor among `roots`, with their cached data.
    pub(crate) fn collect_garbage(&mut self, roots: impl Iterator<Item = CostumeId>) {
        let roots: FxHashSet<_> = roots.filter(|id| id.is_transient()).collect();
        for (id, transient) in self.transients.extract_if(|id, entry| !entry.is_retained && !roots.contains(id)) {
            self.transient_byte_count -= transient.byte_count;
            self.costumes[id.index as usize] = Costume::new(Content::Text(Arc::default(), None), 0);
            self.free_indexes.push(id.index);
        }
        let is_live = |id: CostumeId| self.costumes[id.index as usize].generation == id.generation;
        self.texts.retain(|_, id| is_live(*id));
        self.documents.retain(|&id| is_live(id));
        self.images.retain(|key| is_live(key.0));
        self.silhouettes.retain(|key| is_live(key.0));
        self.hulls.retain(|key| is_live(key.0));
    }

    /// Returns whether costume `id` has not been freed.
    pub(crate) fn is_live(&self, id: CostumeId) -> bool {
        self.costumes[id.index as usize].generation == id.generation
    }

    /// Returns the text that costume `id` shows, unless it is a file.
    pub(crate) fn get_text(&self, id: CostumeId) -> Option<&ScaledText> {
        match &self.costumes[id.index as usize].content {
            Content::Text(text, _) => Some(text),
            Content::File(_) => None,
        }
    }

    /// Returns the number of lines of costume `id` after wrapping, or 0 if it is a file.
    pub(crate) fn count_lines(&mut self, id: CostumeId) -> usize {
        self.get_metrics(id);
        match &self.costumes[id.index as usize].content {
            Content::Text(_, Some(layout)) => layout.line_count(),
            _ => 0,
        }
    }

    pub(crate) fn take_warnings(&mut self) -> Vec<String> {
        self.fonts.take_warnings().chain(self.warnings.drain(..)).collect()
    }

    /// Decodes or parses costume `id` without keeping its pixels, so that its warnings are reported.
    pub(crate) fn validate(&mut self, id: CostumeId) {
        let is_empty = self.get_metrics(id).image_size(MipLevel::FULL_SIZE).is_none();
        let costume = &self.costumes[id.index as usize];
        let result = match (is_empty || costume.is_placeholder, costume.is_svg()) {
            (true, _) => Ok(()),
            (false, true) => self.get_document(id).map(drop),
            (false, false) => self.decode_bitmap(id, [1, 1]).map(drop),
        };
        result.unwrap_or_else(|error| self.replace_with_placeholder(id, &error));
    }

    /// Returns whether the rotation centre is already known to lie within the costume's rectangle.
    #[inline]
    pub(crate) fn contains_center(&self, id: CostumeId) -> bool {
        self.costumes[id.index as usize].contains_center
    }

    /// Records that Scratch would rasterise the costume at `level`.
    #[inline]
    pub(crate) fn record_draw(&mut self, id: CostumeId, level: MipLevel) {
        let max_level = &mut self.costumes[id.index as usize].max_drawn_level;
        *max_level = level.max(*max_level);
    }

    /// Returns the largest level passed to [`Self::record_draw`].
    #[inline]
    pub(crate) fn max_drawn_level(&self, id: CostumeId) -> MipLevel {
        self.costumes[id.index as usize].max_drawn_level
    }

    /// Returns the level whose pixels collision uses.
    #[inline]
    pub(crate) fn get_collision_level(&mut self, id: CostumeId) -> MipLevel {
        self.get_metrics(id).clamp_to_scratch_limit(self.max_drawn_level(id))
    }

    #[inline]
    pub(crate) fn get_metrics(&mut self, id: CostumeId) -> Metrics {
        match self.costumes[id.index as usize].metrics {
            Some(metrics) => metrics,
            None => self.load_metrics(id),
        }
    }

    #[cold]
    fn load_metrics(&mut self, id: CostumeId) -> Metrics {
        let metrics = match &mut self.costumes[id.index as usize].content {
            Content::Text(text, layout) => layout.insert(text.lay_out(&self.fonts, &mut self.text_widths)).metrics,
            Content::File(source) => {
                let source = source.clone();
                self.read_metrics(id, &source)
            }
        };
        let costume = &mut self.costumes[id.index as usize];
        costume.contains_center = metrics.contains_center();
        *costume.metrics.insert(metrics)
    }

    fn read_metrics(&mut self, id: CostumeId, source: &CostumeSource) -> Metrics {
        let &CostumeSource { is_svg, bitmap_resolution, rotation_center, .. } = source;
        let metrics = source.read_file().and_then(|bytes| {
            Ok(if is_svg {
                Metrics::for_vector(svg::read_view_box(&bytes, self.dialect, &self.fonts)?, rotation_center)
            } else {
                Metrics::for_bitmap(
                    BitmapFile::open(&bytes, self.pixel_limit)?.size(),
                    bitmap_resolution,
                    rotation_center,
                )
            })
        });
        metrics.unwrap_or_else(|error| {
            self.replace_with_placeholder(id, &error);
            Metrics::for_placeholder(is_svg, bitmap_resolution)
        })
    }

    fn replace_with_placeholder(&mut self, id: CostumeId, error: &CostumeError) {
        let costume = &mut self.costumes[id.index as usize];
        costume.is_placeholder = true;
        self.warnings.push(format!("{}: {error}; a placeholder replaces it", costume.get_label()));
    }

    /// Returns the costume's pixels at `level`, which [`Metrics`] must have clamped.
    pub(crate) fn get_image(&mut self, id: CostumeId, level: MipLevel) -> Arc<Image> {
        self.images.get((id, level)).unwrap_or_else(|| {
            let image = self.rasterize(id, level);
            let byte_count = image.bytes().len();
            self.images.insert((id, level), Arc::new(image), byte_count)
        })
    }

    /// Returns the costume's silhouette at `level`, which [`Metrics`] must have clamped.
    pub(crate) fn get_silhouette(&mut self, id: CostumeId, level: MipLevel) -> Arc<Silhouette> {
        self.silhouettes.get((id, level)).unwrap_or_else(|| {
            // Most projects make no colour query, so a new image is not worth caching.
            let silhouette = match self.images.get((id, level)) {
                Some(image) => Silhouette::new(&image),
                None => Silhouette::new(&self.rasterize(id, level)),
            };
            let byte_count = silhouette.byte_count();
            self.silhouettes.insert((id, level), Arc::new(silhouette), byte_count)
        })
    }

    /// Returns the convex hull that Scratch computes when `max_drawn_level` is the largest level drawn so far.
    pub(crate) fn get_hull(
        &mut self,
        id: CostumeId,
        max_drawn_level: MipLevel,
        effects: &EffectParams,
    ) -> Arc<[[f32; 2]]> {
        let metrics = self.get_metrics(id);
        let level = metrics.clamp_to_scratch_limit(max_drawn_level);
        let key = (id, level, effects.distortion_key());
        self.hulls.get(key).unwrap_or_else(|| {
            let vertices = compute_hull(&self.get_silhouette(id, level), metrics.size, effects);
            let byte_count = size_of_val(&vertices[..]);
            self.hulls.insert(key, vertices.into(), byte_count)
        })
    }

    fn rasterize(&mut self, id: CostumeId, level: MipLevel) -> Image {
        let Some(size) = self.get_metrics(id).image_size(level) else {
            return Image::transparent([1, 1]);
        };
        let costume = &self.costumes[id.index as usize];
        if let Content::Text(text, Some(layout)) = &costume.content {
            let document = text.create_document(layout, &self.fonts);
            let warning = document.iter().flat_map(|document| document.warnings.first()).next();
            if let Some(warning) = warning.filter(|_| !std::mem::replace(&mut self.has_warned_of_text, true)) {
                self.warnings.push(format!("text: {warning}"));
            }
            let image =
                document.and_then(|document| document.rasterize(size, [layout.metrics.get_image_scale(level); 2]));
            return image.unwrap_or_else(|_| Image::transparent(size));
        }
        if !costume.is_placeholder {
            let image = if costume.is_svg() {
                self.get_document(id).and_then(|document| document.rasterize(size, [level.scale(); 2]))
            } else {
                self.decode_bitmap(id, size)
            };
            match image {
                Ok(image) => return image,
                Err(error) => self.replace_with_placeholder(id, &error),
            }
        }
        Document::parse(PLACEHOLDER_SVG.as_bytes(), self.dialect, &self.fonts)
            .and_then(|document| document.rasterize(size, size.map(|side| f64::from(side) / 128.0)))
            .expect("the placeholder is a valid SVG")
    }

    fn decode_bitmap(&self, id: CostumeId, size: [u32; 2]) -> Result<Image, CostumeError> {
        BitmapFile::open(&self.costumes[id.index as usize].get_source()?.read_file()?, self.pixel_limit)?
            .decode_resized(size)
    }

    fn get_document(&mut self, id: CostumeId) -> Result<Arc<Document>, CostumeError> {
        if let Some(document) = self.documents.get(id) {
            return Ok(document);
        }
        let costume = &mut self.costumes[id.index as usize];
        let mut document = Document::parse(&costume.get_source()?.read_file()?, self.dialect, &self.fonts)?;
        if !std::mem::replace(&mut costume.has_been_parsed, true) {
            document.warnings.dedup();
            self.warnings.extend(document.warnings.iter().map(|warning| format!("{}: {warning}", costume.get_label())));
        }
        let byte_count = document.byte_count;
        Ok(self.documents.insert(id, Arc::new(document), byte_count))
    }
}
