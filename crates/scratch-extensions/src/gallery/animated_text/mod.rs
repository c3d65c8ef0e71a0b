//! TurboWarp's Animated Text extension.

mod skin;

use rustc_hash::FxHashMap;
use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Number};
use scratch_blocks::results::{Sleep, StringValue};
use scratch_runtime::{Alignment, Extension, ExtensionInfo, GlobalContext, Program, TargetId, TimeoutId};
use scratch_value::Value;

use self::skin::{Animation, AnimationKind, DEFAULT_DURATIONS, Skin};

scratch_blocks::menu! {
    enum AlignmentItem (ignores_case: false) { Left = "left", Center = "center", Right = "right" }
}

scratch_blocks::menu! {
    enum Attribute (ignores_case: false) {
        Font = "font",
        Color = "color",
        Width = "width",
        OutlineColor = "outline color",
        OutlineWidth = "outline width",
        Alignment = "alignment",
    }
}

scratch_blocks::menu! {
    enum WordWrap (ignores_case: false) { With = "with word wrap", Without = "without word wrap" }
}

// Even a reporter creates its target's skin, whose width is then the stage's.
scratch_blocks::blocks! {
    trait AnimatedTextBlocks for TurboWarp {
        text_setText(Global, TEXT: Any): "show text {}";
        text_animateText(Global, ANIMATE: AnimationKind, TEXT: Any) -> Sleep: "{} text {}";
        text_animateTextInput(Global, ANIMATE: AnimationKind, TEXT: Any) -> Sleep: "{} text {}";
        text_clearText(Global): "show sprite";
        text_setFont(Global, FONT: Any): "set font to {}";
        text_setFontInput(Global, FONT: Any): "set font to {}";
        text_setColor(Global, COLOR: Any): "set text color to {}";
        text_setWidth(Global, WIDTH: Number, ALIGN: AlignmentItem): "set width to {} aligned {}";
        text_setWidthInput(Global, WIDTH: Number, ALIGN: AlignmentItem): "set width to {} aligned {}";
        text_setOutlineWidth(Global, WIDTH: Number): "set outline width to {}";
        text_setOutlineColor(Global, COLOR: Any): "set outline color to {}";
        text_addLine(Global, TEXT: Any): "add line {}";
        text_getLines(Global) -> u32: "# of lines" + IDEMPOTENT;
        text_getLinesV2(Global, WITH_WORD_WRAP: WordWrap) -> u32: "# of lines {}" + IDEMPOTENT;
        text_setAlignment(Global, ALIGN: AlignmentItem): "align text to {}";
        text_setWidthValue(Global, WIDTH: Number): "set width to {}";
        text_resetWidth(Global): "reset text width";
        text_startAnimate(Global, ANIMATE: AnimationKind): "start {} animation";
        text_animateUntilDone(Global, ANIMATE: AnimationKind) -> Sleep: "animate {} until done";
        text_isAnimating(Global) -> bool: "is animating?" + IDEMPOTENT;
        text_setAnimateDuration(Global, ANIMATE: AnimationKind, NUM: Number): "set {} duration to {} seconds";
        text_resetAnimateDuration(Global, ANIMATE: AnimationKind): "reset {} duration";
        text_getAnimateDuration(Global, ANIMATE: AnimationKind) -> Value: "{} duration" + IDEMPOTENT;
        text_setShakeIntensity(Global, NUM: Number): "set shake intensity to {} %";
        text_setTypeDelay(Global, NUM: Number): "set typing delay to {} seconds";
        text_resetTypeDelay(Global): "reset typing delay";
        text_getTypeDelay(Global) -> f64: "typing delay" + IDEMPOTENT;
        text_textActive(ReadGlobal) -> bool: "is showing text?";
        text_getDisplayedText(Global) -> StringValue: "displayed text" + IDEMPOTENT;
        text_getTextAttribute(Global, ATTRIBUTE: Attribute) -> Value: "text {}" + IDEMPOTENT;
    }
}

const BUILT_IN_FONTS: [&str; 7] = ["Sans Serif", "Serif", "Handwriting", "Marker", "Curly", "Pixel", "Scratch"];

#[derive(Default)]
pub(crate) struct AnimatedText {
    skins: FxHashMap<TargetId, Skin>,
    /// The time of this frame's animations, in milliseconds since 1970.
    frame_time: i64,
}

pub(crate) fn create(_: &Program) -> AnimatedText {
    AnimatedText::default()
}

impl Extension for AnimatedText {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "text",
        name: "Animated Text",
        path: "lab/text.js",
        differences: "The Scratch font is drawn as Marker, and edge pixels of glyphs can differ. Only the first 50,000 characters are laid out. A shake draws its random numbers at the end of a frame, even if a block measures the text earlier.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn byte_count(&self) -> usize {
        self.skins.values().map(Skin::byte_count).sum()
    }

    fn before_scripts(context: &mut GlobalContext) {
        context.extension_mut::<Self>().frame_time = context.peek_calendar();
        for target in find_animated_targets(context, &[AnimationKind::Rainbow, AnimationKind::Zoom]) {
            context.with_target(target, |context| update_skin(context, |_| ()));
        }
    }

    /// TurboWarp draws a shake's random numbers when it draws the text.
    fn after_scripts(context: &mut GlobalContext) {
        for target in find_animated_targets(context, &[AnimationKind::Shake]) {
            context.with_target(target, shake_text);
        }
    }

    fn on_clone(context: &mut GlobalContext, source: TargetId) {
        if let Some(skin) = context.extension::<Self>().skins.get(&source).map(Skin::for_clone) {
            update_skin(context, |clone_skin| *clone_skin = skin);
        }
    }

    fn on_delete_clone(context: &mut GlobalContext) {
        cancel_animation(context);
        let clone = context.target_id();
        context.extension_mut::<Self>().skins.remove(&clone);
    }

    fn on_stop_all(context: &mut GlobalContext) {
        for target in Vec::from_iter(context.iter_targets()) {
            context.with_target(target, hide_text);
        }
    }
}

/// Returns the running target's skin, creating it on first use.
fn get_skin(context: &mut GlobalContext) -> &mut Skin {
    let (target, width) = (context.target_id(), context.settings().stage_size[0]);
    context.extension_mut::<AnimatedText>().skins.entry(target).or_insert_with(|| Skin::new(width.into()))
}

/// Calls `update` on the running target's skin, and shows the result if the target shows text.
fn update_skin(context: &mut GlobalContext, update: impl FnOnce(&mut Skin)) {
    let skin = get_skin(context);
    let previous_byte_count = skin.byte_count();
    update(skin);
    let growth = skin.byte_count().saturating_sub(previous_byte_count);
    context.reserve_memory(growth);
    if context.is_showing_text() {
        show_skin(context);
    }
}

fn show_skin(context: &mut GlobalContext) {
    let time = context.extension::<AnimatedText>().frame_time;
    let text = get_skin(context).get_text_at(time);
    context.show_text(text);
}

/// Cancels the running target's animation, calls `update` on its string, and shows that in place of its costume.
fn show_string(context: &mut GlobalContext, update: impl FnOnce(&mut Vec<u16>)) {
    cancel_animation(context);
    update_skin(context, |skin| skin.update_string(update));
    if !context.is_showing_text() {
        show_skin(context);
    }
}

/// Returns the targets whose animation is one of `kinds`, from back to front.
fn find_animated_targets(context: &GlobalContext, kinds: &[AnimationKind]) -> Vec<TargetId> {
    let is_animated = |skin: &Skin| skin.animation.as_ref().is_some_and(|animation| kinds.contains(&animation.kind));
    let skins = context.extension::<AnimatedText>().skins.iter();
    let mut targets: Vec<_> = skins.filter(|(_, skin)| is_animated(skin)).map(|(&target, _)| target).collect();
    targets.sort_by_cached_key(|&target| context.get_draw_list_index(target));
    targets
}

/// If the running target shows text, replaces its animation with one of `kind`. With `waits`, the running thread
/// sleeps until that ends.
fn start_animation(context: &mut GlobalContext, kind: Option<AnimationKind>, waits: bool) -> Sleep {
    if !context.is_showing_text() {
        return Sleep(false);
    }
    cancel_animation(context);
    let Some(kind) = kind else { return Sleep(false) };
    let start_time = if kind == AnimationKind::Type { 0 } else { context.read_calendar().0 };
    let delay = get_skin(context).durations[kind as usize];
    let (timeout, waiting_thread) = (schedule_tick(context, delay), waits.then(|| context.sleep().1));
    update_skin(context, |skin| {
        let mut untyped = Vec::new();
        if kind == AnimationKind::Type {
            skin.update_string(|string| untyped.extend(string.drain(string.len().min(1)..).rev()));
        }
        skin.animation =
            Some(Animation { kind, start_time, delay, untyped, shake_offset: [0.0; 2], timeout, waiting_thread });
    });
    Sleep(waits)
}

/// Calls [`tick_animation`] for the running target after `delay` milliseconds.
fn schedule_tick(context: &mut GlobalContext, delay: f64) -> TimeoutId {
    let target = context.target_id();
    context.set_timeout(delay, move |context| context.with_target(target, tick_animation))
}

/// Types the next code unit, if there is one, and ends the animation if that was the last.
fn tick_animation(context: &mut GlobalContext) {
    let Some(mut animation) = get_skin(context).animation.take() else { return };
    let next_unit = animation.untyped.pop();
    let is_finished = animation.untyped.is_empty();
    if !is_finished {
        animation.timeout = schedule_tick(context, animation.delay);
    }
    update_skin(context, |skin| {
        skin.update_string(|string| string.extend(next_unit));
        skin.animation = Some(animation);
    });
    if is_finished {
        cancel_animation(context);
    }
}

/// Ends the running target's animation, if it has one, and wakes the thread that waits for it.
fn cancel_animation(context: &mut GlobalContext) {
    let target = context.target_id();
    let skin = context.extension_mut::<AnimatedText>().skins.get_mut(&target);
    if let Some(animation) = skin.and_then(|skin| skin.animation.take()) {
        context.clear_timeout(animation.timeout);
        animation.waiting_thread.into_iter().for_each(|thread| context.wake(thread));
        update_skin(context, |_| ());
    }
}

fn shake_text(context: &mut GlobalContext) {
    if context.is_showing_text() && context.target().is_visible() {
        let amplitude = (get_skin(context).shake_intensity / 20.0).max(0.0);
        let offset = [(); 2].map(|()| 2.0 * context.random() * amplitude - amplitude);
        update_skin(context, |skin| skin.animation.iter_mut().for_each(|animation| animation.shake_offset = offset));
    }
}

/// Cancels the running target's animation and shows its costume, if it has a skin.
fn hide_text(context: &mut GlobalContext) {
    if context.extension::<AnimatedText>().skins.contains_key(&context.target_id()) {
        cancel_animation(context);
        let mut target = context.target_mut();
        target.set_costume(target.costume() as f64);
    }
}

/// Returns a random family other than the running target's.
fn pick_random_font(context: &mut GlobalContext) -> String {
    let current = get_skin(context).text.font_family.clone();
    let custom_fonts = context.program().assets.custom_fonts().iter();
    let custom_families = custom_fonts.map(|font| format!("\"{}\", {}", font.family, font.fallback));
    let mut families: Vec<_> = BUILT_IN_FONTS.map(String::from).into_iter().chain(custom_families).collect();
    families.retain(|family| **family != *current);
    families.swap_remove((context.random() * families.len() as f64) as usize)
}

/// Returns `kind` unless it is typing, whose delay has blocks of its own.
fn filter_timed(kind: Option<AnimationKind>) -> Option<AnimationKind> {
    kind.filter(|&kind| kind != AnimationKind::Type)
}

impl AnimatedTextBlocks<GlobalContext> for AnimatedText {
    fn text_setText(context: &mut GlobalContext, text: Value) {
        let string = context.heap().to_utf16(text);
        show_string(context, |shown| *shown = string);
        context.request_redraw();
    }

    fn text_animateText(context: &mut GlobalContext, kind: Option<AnimationKind>, text: Value) -> Sleep {
        let string = context.heap().to_utf16(text);
        show_string(context, |shown| *shown = string);
        start_animation(context, kind, true)
    }

    fn text_animateTextInput(context: &mut GlobalContext, kind: Option<AnimationKind>, text: Value) -> Sleep {
        Self::text_animateText(context, kind, text)
    }

    fn text_clearText(context: &mut GlobalContext) {
        hide_text(context);
        context.request_redraw();
    }

    fn text_setFont(context: &mut GlobalContext, font: Value) {
        let name = context.heap().to_string(font);
        let family = if name == "Random" { pick_random_font(context) } else { name };
        update_skin(context, |skin| skin.text.font_family = family.into());
    }

    fn text_setFontInput(context: &mut GlobalContext, font: Value) {
        Self::text_setFont(context, font);
    }

    fn text_setColor(context: &mut GlobalContext, color: Value) {
        let color = context.heap().to_string(color);
        update_skin(context, |skin| skin.text.color = color.into());
    }

    fn text_setWidth(context: &mut GlobalContext, width: f64, alignment: Option<AlignmentItem>) {
        Self::text_setAlignment(context, alignment);
        Self::text_setWidthValue(context, width);
    }

    fn text_setWidthInput(context: &mut GlobalContext, width: f64, alignment: Option<AlignmentItem>) {
        Self::text_setWidth(context, width, alignment);
    }

    fn text_setOutlineWidth(context: &mut GlobalContext, width: f64) {
        update_skin(context, |skin| skin.text.outline_width = width);
    }

    fn text_setOutlineColor(context: &mut GlobalContext, color: Value) {
        let color = context.heap().to_string(color);
        update_skin(context, |skin| skin.text.outline_color = color.into());
    }

    fn text_addLine(context: &mut GlobalContext, line: Value) {
        let line = context.heap().to_utf16(line);
        if get_skin(context).string().len() + line.len() >= context.max_string_length() {
            context.exceed_string_length();
            return;
        }
        show_string(context, |string| {
            string.extend((!string.is_empty()).then_some(u16::from(b'\n')));
            string.extend(line);
        });
        context.request_redraw();
    }

    fn text_getLines(context: &mut GlobalContext) -> u32 {
        Self::text_getLinesV2(context, None)
    }

    fn text_getLinesV2(context: &mut GlobalContext, word_wrap: Option<WordWrap>) -> u32 {
        if word_wrap == Some(WordWrap::With) || !context.is_showing_text() {
            return context.count_text_lines() as u32;
        }
        get_skin(context).string().split(|&unit| unit == u16::from(b'\n')).count() as u32
    }

    fn text_setAlignment(context: &mut GlobalContext, item: Option<AlignmentItem>) {
        let alignment = match item {
            Some(AlignmentItem::Center) => Alignment::Center,
            Some(AlignmentItem::Right) => Alignment::Right,
            Some(AlignmentItem::Left) | None => Alignment::Left,
        };
        update_skin(context, |skin| skin.text.alignment = alignment);
    }

    fn text_setWidthValue(context: &mut GlobalContext, width: f64) {
        update_skin(context, |skin| skin.text.width = width);
    }

    fn text_resetWidth(context: &mut GlobalContext) {
        let width = context.settings().stage_size[0];
        Self::text_setWidthValue(context, width.into());
    }

    fn text_startAnimate(context: &mut GlobalContext, kind: Option<AnimationKind>) {
        let Sleep(_) = start_animation(context, kind, false);
    }

    fn text_animateUntilDone(context: &mut GlobalContext, kind: Option<AnimationKind>) -> Sleep {
        start_animation(context, kind, true)
    }

    fn text_isAnimating(context: &mut GlobalContext) -> bool {
        get_skin(context).animation.is_some()
    }

    fn text_setAnimateDuration(context: &mut GlobalContext, kind: Option<AnimationKind>, seconds: f64) {
        let skin = get_skin(context);
        if let Some(kind) = filter_timed(kind) {
            skin.durations[kind as usize] = seconds * 1000.0;
        }
    }

    fn text_resetAnimateDuration(context: &mut GlobalContext, kind: Option<AnimationKind>) {
        let skin = get_skin(context);
        if let Some(kind) = filter_timed(kind) {
            skin.durations[kind as usize] = DEFAULT_DURATIONS[kind as usize];
        }
    }

    fn text_getAnimateDuration(context: &mut GlobalContext, kind: Option<AnimationKind>) -> Value {
        let skin = get_skin(context);
        filter_timed(kind).map_or(Value::EMPTY, |kind| Value::number(skin.durations[kind as usize] / 1000.0))
    }

    fn text_setShakeIntensity(context: &mut GlobalContext, percent: f64) {
        get_skin(context).shake_intensity = percent;
    }

    fn text_setTypeDelay(context: &mut GlobalContext, seconds: f64) {
        get_skin(context).durations[AnimationKind::Type as usize] = seconds * 1000.0;
    }

    fn text_resetTypeDelay(context: &mut GlobalContext) {
        get_skin(context).durations[AnimationKind::Type as usize] = DEFAULT_DURATIONS[AnimationKind::Type as usize];
    }

    fn text_getTypeDelay(context: &mut GlobalContext) -> f64 {
        get_skin(context).durations[AnimationKind::Type as usize] / 1000.0
    }

    fn text_textActive(context: &GlobalContext) -> bool {
        context.is_showing_text()
    }

    fn text_getDisplayedText(context: &mut GlobalContext) -> StringValue {
        let string = get_skin(context).string().to_vec();
        context.alloc_utf16(&string)
    }

    fn text_getTextAttribute(context: &mut GlobalContext, attribute: Option<Attribute>) -> Value {
        let text = get_skin(context).text.clone();
        let string = match attribute {
            Some(Attribute::Width) => return Value::number(text.width),
            Some(Attribute::OutlineWidth) => return Value::number(text.outline_width),
            Some(Attribute::Font) => &text.font_family,
            Some(Attribute::Color) => &text.color,
            Some(Attribute::OutlineColor) => &text.outline_color,
            Some(Attribute::Alignment) => AlignmentItem::ALL[text.alignment as usize].name(),
            None => "",
        };
        context.alloc_str(string).into()
    }
}
