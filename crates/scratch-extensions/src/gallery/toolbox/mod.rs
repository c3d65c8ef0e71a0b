//! TurboWarp's Lily's Toolbox extension.

mod encoding;

use scratch_blocks::inputs::{Any, Boolean, Exact, Name, Number};
use scratch_blocks::looks::GraphicEffect;
use scratch_blocks::results::{Deferred, Sleep, StringValue, Terminate};
use scratch_blocks::{BlockSet, Symbol};
use scratch_runtime::{
    Device, Extension, ExtensionInfo, GlobalContext, HostRequest, LocalContext, Program, Prompt, StringContext,
};
use scratch_strings::{json, utf16};
use scratch_value::{Heap, Value, math};

use self::encoding::Encoding;
use super::comments::replace_falsy;
use super::symbol_map::{MapKey, SymbolMap, count_growth};
use crate::javascript::{self, is_truthy};
use crate::text::{build_bounded_string, build_string};

scratch_blocks::menu! {
    enum Truth (ignores_case: false) { True = "true", False = "false", Random = "random" }
}

scratch_blocks::menu! {
    enum StringClass (ignores_case: false) { Text = "text", Number = "number", Upper = "uppercase", Lower = "lowercase" }
}

scratch_blocks::menu! {
    enum Dimension (ignores_case: false) { Width = "width", Height = "height" }
}

scratch_blocks::menu! {
    enum Platform (ignores_case: false) { OperatingSystem = "operating system", Browser = "browser" }
}

scratch_blocks::blocks! {
    trait ToolboxBlocks for TurboWarp {
        lmsutilsblocks_whenBooleanHat(Pure, INPUT: Boolean) -> bool: "when {} is true" as EdgeHat;
        lmsutilsblocks_whenKeyString(ReadLocal, KEY_OPTION: Exact) -> bool: "when key {} pressed" as EdgeHat;
        lmsutilsblocks_commentHat(Pure, STRING: Any) -> bool: "// {}" as EdgeHat;
        lmsutilsblocks_keyStringPressed(ReadLocal, KEY_OPTION: Exact) -> bool: "key {} pressed?" + CONSTANT_TIME;
        lmsutilsblocks_trueFalseBoolean(Global, TRUEFALSE: Truth) -> bool: "{}";
        lmsutilsblocks_stringIf(Pure, BOOLEAN: Exact, INPUTA: Exact) -> Value: "if {} then {}" + CONSTANT_TIME;
        lmsutilsblocks_getEffectValue(ReadLocal, INPUT: Any) -> Value: "effect {}";
        lmsutilsblocks_clonesBeingUsed(ReadGlobal) -> u32: "clone count";
        lmsutilsblocks_isClone(ReadLocal) -> bool: "is clone?";
        lmsutilsblocks_spriteClicked(Global) -> bool: "sprite clicked?" + IDEMPOTENT;

        lmsutilsblocks_lettersToOf(Allocating, INPUTA: Any, INPUTB: Any, STRING: Any) -> StringValue: "letters {} to {} of {}";
        lmsutilsblocks_replaceWords(Allocating, INPUTA: Any, INPUTB: Any, STRING: Any) -> StringValue:
            "replace first {} with {} in {}";
        lmsutilsblocks_findIndexOfString(Pure, INPUTA: Any, INPUTB: Any) -> Value: "index of {} in {}";
        lmsutilsblocks_itemOfFromString(Allocating, INPUTA: Number, INPUTB: Any, INPUTC: Any) -> StringValue:
            "item {} of {} split by {}";
        lmsutilsblocks_stringToUpperCase(Allocating, STRING: Any) -> StringValue: "{} to uppercase";
        lmsutilsblocks_stringToLowerCase(Allocating, STRING: Any) -> StringValue: "{} to lowercase";
        lmsutilsblocks_reverseString(Allocating, STRING: Any) -> StringValue: "reverse {}";
        lmsutilsblocks_stringReporter(Allocating, STRING: Any) -> StringValue: "{}";
        lmsutilsblocks_stringCheckBoolean(Pure, INPUT: Any, DROPDOWN: StringClass) -> bool: "{} is {}";
        lmsutilsblocks_encodeToBlock(Allocating, STRING: Any, DROPDOWN: Encoding) -> StringValue: "encode {} to {}";
        lmsutilsblocks_decodeFromBlock(Allocating, STRING: Any, DROPDOWN: Encoding) -> StringValue: "decode {} from {}";

        lmsutilsblocks_norBoolean(Pure, INPUTA: Exact, INPUTB: Exact) -> bool: "{} nor {}" + CONSTANT_TIME;
        lmsutilsblocks_xorBoolean(Pure, INPUTA: Exact, INPUTB: Exact) -> bool: "{} xor {}";
        lmsutilsblocks_xnorBoolean(Pure, INPUTA: Exact, INPUTB: Exact) -> bool: "{} xnor {}";
        lmsutilsblocks_nandBoolean(Pure, INPUTA: Exact, INPUTB: Exact) -> bool: "{} nand {}" + CONSTANT_TIME;
        lmsutilsblocks_equalsExactly(Pure, ONE: Exact, TWO: Exact) -> bool: "{} === {}";
        lmsutilsblocks_notEqualTo(Pure, INPUTA: Any, INPUTB: Any) -> bool: "{} ≠ {}";
        lmsutilsblocks_commentBool(Pure, INPUTB: Exact, INPUTA: Any) -> Value: "{} // {}" + CONSTANT_TIME;

        lmsutilsblocks_negativeReporter(Pure, INPUT: Number) -> f64: "- {}";
        lmsutilsblocks_exponentBlock(Pure, INPUTA: Number, INPUTB: Number) -> f64: "{} ^ {}";
        lmsutilsblocks_rootBlock(Pure, INPUTA: Number, INPUTB: Number) -> f64: "{} √ {}";
        lmsutilsblocks_normaliseValue(Pure, INPUT: Number) -> Value: "normalise {}";
        lmsutilsblocks_clampNumber(Pure, INPUTA: Number, INPUTB: Number, INPUTC: Number) -> f64: "clamp {} between {} and {}";

        lmsutilsblocks_setVariableTo(Global, INPUTA: Name, INPUTB: Exact): "set variable {} to {}";
        lmsutilsblocks_changeVariableBy(Global, INPUTA: Name, INPUTB: Exact): "change variable {} by {}";
        lmsutilsblocks_getVariable(ReadGlobal, INPUT: Name) -> Value: "variable {}";
        lmsutilsblocks_deleteVariable(Global, INPUT: Name): "delete variable {}";
        lmsutilsblocks_deleteAllVariables(Global): "delete all variables";
        lmsutilsblocks_listVariables(Global) -> StringValue: "list active variables" + IDEMPOTENT;

        lmsutilsblocks_greenFlag(Global) -> Terminate: "green flag";
        lmsutilsblocks_setUsername(Global, INPUT: Any): "set username to {}";
        lmsutilsblocks_setSpriteSVG(Global, INPUTA: Any, INPUTB: Any): "replace SVG data for costume {} with {}";
        lmsutilsblocks_alertBlock(Global, STRING: Any) -> Sleep: "alert {}";
        lmsutilsblocks_inputPromptBlock(Global, STRING: Any) -> Deferred: "prompt {}";
        lmsutilsblocks_confirmationBlock(Global, STRING: Any) -> Deferred: "confirm {}";
        lmsutilsblocks_goToLink(Global, INPUT: Any): "open link {} in new tab";
        lmsutilsblocks_setClipboard(Global, STRING: Any): "set {} to clipboard";
        lmsutilsblocks_readClipboard(Global) -> Deferred: "clipboard";
        lmsutilsblocks_screenReporter(ReadGlobal, DROPDOWN: Dimension) -> Value: "screen {}";
        lmsutilsblocks_windowReporter(ReadGlobal, DROPDOWN: Dimension) -> Value: "window {}";
        lmsutilsblocks_osBrowserDetails(Global, DROPDOWN: Platform) -> Value: "{} of user" + IDEMPOTENT;
    }
    without functions {
        lmsutilsblocks_stringIfElse(BOOLEAN: Exact, INPUTA: Any, INPUTB: Any) -> Value: "if {} then {} else {}" = Inline(Ternary);
        lmsutilsblocks_colourHex(COLOUR: Any) -> Value: "color {}" = Inline(Identity);
        lmsutilsblocks_angleReporter(ANGLE: Number) -> f64: "angle {}" = Inline(Identity);
        lmsutilsblocks_matrixReporter(MATRIX: Any) -> Value: "matrix {}" = Inline(Identity);
        lmsutilsblocks_noteReporter(NOTE: Any) -> Value: "note {}" = Inline(Identity);
        lmsutilsblocks_newlineCharacter() -> StringValue: "newline character" = Constant(Literal::String("\n"));
        lmsutilsblocks_moreThanEqual(INPUTA: Any, INPUTB: Any) -> bool: "{} ≥ {}" = Inline(GreaterOrEqual);
        lmsutilsblocks_lessThanEqual(INPUTA: Any, INPUTB: Any) -> bool: "{} ≤ {}" = Inline(LessOrEqual);
        lmsutilsblocks_redirectToLink(INPUT: Any): "redirect to link {}" + UNAVAILABLE = NoOp;
        lmsutilsblocks_isUserMobile() -> bool: "is mobile?" = Constant(Literal::Bool(false));
        lmsutilsblocks_projectURL() -> StringValue: "project URL" + UNAVAILABLE = Constant(Literal::String(""));
        lmsutilsblocks_consoleLog(DROPDOWN: Any, INPUT: Any): "console {} {}" = NoOp;
        lmsutilsblocks_clearConsole(): "clear console" = NoOp;
        lmsutilsblocks_commentCommand(STRING: Any): "// {}" = NoOp;
        lmsutilsblocks_commentString(INPUTB: Any, INPUTA: Any) -> Value: "{} // {}" = Inline(Identity);
    }
}

#[derive(Default)]
pub(crate) struct Toolbox {
    variables: SymbolMap<Value>,
}

pub(crate) fn create(_: &Program) -> Toolbox {
    Toolbox::default()
}

impl Extension for Toolbox {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "lmsutilsblocks",
        name: "Lily's Toolbox",
        path: "Lily/lmsutils.js",
        differences: "The console blocks do nothing. The browser is always Chrome, and the device is never mobile. Where a block throws an exception in TurboWarp, it reports an empty string.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn visit_values(&self, visit: &mut dyn FnMut(&[Value])) {
        self.variables.visit_values(visit);
    }

    fn byte_count(&self) -> usize {
        self.variables.byte_count()
    }

    fn on_load(context: &mut GlobalContext) {
        context.subscribe(Device::Dialogs);
        context.subscribe(Device::Window);
    }
}

impl ToolboxBlocks<GlobalContext> for Toolbox {
    fn lmsutilsblocks_whenBooleanHat(_: &Heap, condition: bool) -> bool {
        condition
    }

    fn lmsutilsblocks_whenKeyString(context: &LocalContext, key: Value) -> bool {
        context.is_key_pressed(key)
    }

    fn lmsutilsblocks_commentHat(_: &Heap, _comment: Value) -> bool {
        false
    }

    fn lmsutilsblocks_keyStringPressed(context: &LocalContext, key: Value) -> bool {
        context.is_key_pressed(key)
    }

    fn lmsutilsblocks_trueFalseBoolean(context: &mut GlobalContext, truth: Option<Truth>) -> bool {
        truth == Some(Truth::True) || (truth == Some(Truth::Random) && context.random() > 0.5)
    }

    fn lmsutilsblocks_stringIf(heap: &Heap, condition: Value, value: Value) -> Value {
        if is_truthy(heap, condition) { value } else { Value::EMPTY }
    }

    fn lmsutilsblocks_getEffectValue(context: &LocalContext, name: Value) -> Value {
        let effect = GraphicEffect::ALL.iter().find(|effect| context.heap().is_word(name, effect.name()));
        effect.map_or(Value::UNDEFINED, |&effect| Value::number(context.target().effect(effect)))
    }

    fn lmsutilsblocks_clonesBeingUsed(context: &GlobalContext) -> u32 {
        context.clone_count() as u32
    }

    fn lmsutilsblocks_isClone(context: &LocalContext) -> bool {
        context.target().is_clone()
    }

    fn lmsutilsblocks_spriteClicked(context: &mut GlobalContext) -> bool {
        context.input().is_mouse_down() && context.is_touching_mouse()
    }

    fn lmsutilsblocks_lettersToOf(
        context: &mut StringContext,
        first: Value,
        last: Value,
        string: Value,
    ) -> StringValue {
        let start = javascript::to_number(context.heap(), first) - 1.0;
        let end =
            if javascript::is_undefined(last) { f64::INFINITY } else { javascript::to_number(context.heap(), last) };
        build_string(context, [string], |[string]| {
            let [start, end] = [start, end].map(|index| javascript::clamp_relative_index(index, string.len()));
            string.get(start..end).unwrap_or_default().to_vec()
        })
    }

    fn lmsutilsblocks_replaceWords(
        context: &mut StringContext,
        substring: Value,
        replacement: Value,
        string: Value,
    ) -> StringValue {
        build_bounded_string(
            context,
            [string, substring, replacement],
            |_, [string, substring, replacement], max_length| {
                scratch_strings::replace_first(string, substring, replacement, max_length)
            },
        )
    }

    fn lmsutilsblocks_findIndexOfString(heap: &Heap, substring: Value, string: Value) -> Value {
        let offset = utf16::find(&heap.to_utf16(string), &heap.to_utf16(substring));
        offset.map_or(Value::EMPTY, |offset| Value::number(offset as f64 + 1.0))
    }

    fn lmsutilsblocks_itemOfFromString(
        context: &mut StringContext,
        position: f64,
        string: Value,
        separator: Value,
    ) -> StringValue {
        if position < 1.0 || position.fract() != 0.0 {
            return StringValue::EMPTY;
        }
        let is_split = !javascript::is_undefined(separator);
        build_string(context, [string, separator], |[string, separator]| {
            let index = position as usize - 1;
            let segment =
                if is_split { utf16::split(string, separator).nth(index) } else { (index == 0).then_some(string) };
            segment.unwrap_or_default().to_vec()
        })
    }

    fn lmsutilsblocks_stringToUpperCase(context: &mut StringContext, string: Value) -> StringValue {
        build_string(context, [string], |[string]| utf16::to_uppercase(string))
    }

    fn lmsutilsblocks_stringToLowerCase(context: &mut StringContext, string: Value) -> StringValue {
        build_string(context, [string], |[string]| utf16::to_lowercase(string))
    }

    fn lmsutilsblocks_reverseString(context: &mut StringContext, string: Value) -> StringValue {
        build_string(context, [string], |[string]| string.iter().rev().copied().collect())
    }

    fn lmsutilsblocks_stringReporter(context: &mut StringContext, value: Value) -> StringValue {
        context.cast_to_string(value)
    }

    fn lmsutilsblocks_stringCheckBoolean(heap: &Heap, value: Value, class: Option<StringClass>) -> bool {
        let is_unchanged_by = |convert: fn(&[u16]) -> Vec<u16>| {
            let units = heap.to_utf16(value);
            convert(&units) == units
        };
        class.is_some_and(|class| match class {
            StringClass::Text => javascript::to_number(heap, value).is_nan(),
            StringClass::Number => !javascript::to_number(heap, value).is_nan(),
            StringClass::Upper => is_unchanged_by(utf16::to_uppercase),
            StringClass::Lower => is_unchanged_by(utf16::to_lowercase),
        })
    }

    fn lmsutilsblocks_encodeToBlock(
        context: &mut StringContext,
        string: Value,
        encoding: Option<Encoding>,
    ) -> StringValue {
        encoding.map_or(StringValue::EMPTY, |encoding| encoding.encode(context, string))
    }

    fn lmsutilsblocks_decodeFromBlock(
        context: &mut StringContext,
        string: Value,
        encoding: Option<Encoding>,
    ) -> StringValue {
        encoding.map_or(StringValue::EMPTY, |encoding| {
            context.alloc_utf16(&encoding.decode(&context.heap().to_string(string)))
        })
    }

    fn lmsutilsblocks_norBoolean(heap: &Heap, left: Value, right: Value) -> bool {
        !is_truthy(heap, left) && !is_truthy(heap, right)
    }

    fn lmsutilsblocks_xorBoolean(heap: &Heap, left: Value, right: Value) -> bool {
        !heap.identical(left, right)
    }

    fn lmsutilsblocks_xnorBoolean(heap: &Heap, left: Value, right: Value) -> bool {
        heap.identical(left, right)
    }

    fn lmsutilsblocks_nandBoolean(heap: &Heap, left: Value, right: Value) -> bool {
        !is_truthy(heap, left) || !is_truthy(heap, right)
    }

    fn lmsutilsblocks_equalsExactly(heap: &Heap, left: Value, right: Value) -> bool {
        heap.identical(left, right)
    }

    fn lmsutilsblocks_notEqualTo(heap: &Heap, left: Value, right: Value) -> bool {
        !heap.equals(left, right)
    }

    fn lmsutilsblocks_commentBool(heap: &Heap, input: Value, _comment: Value) -> Value {
        replace_falsy(heap, input, Value::FALSE)
    }

    fn lmsutilsblocks_negativeReporter(_: &Heap, number: f64) -> f64 {
        -number
    }

    fn lmsutilsblocks_exponentBlock(_: &Heap, base: f64, exponent: f64) -> f64 {
        math::pow(base, exponent)
    }

    fn lmsutilsblocks_rootBlock(_: &Heap, degree: f64, radicand: f64) -> f64 {
        math::pow(radicand, 1.0 / degree)
    }

    fn lmsutilsblocks_normaliseValue(_: &Heap, number: f64) -> Value {
        const ZERO_STRING: Value = Value::inline(b"0").expect("one code unit fits inline");
        if number != 0.0 && number.is_finite() { Value::number(number.signum()) } else { ZERO_STRING }
    }

    /// As in JavaScript, -0 is less than 0.
    fn lmsutilsblocks_clampNumber(_: &Heap, number: f64, low: f64, high: f64) -> f64 {
        std::cmp::min_by(std::cmp::max_by(number, low, f64::total_cmp), high, f64::total_cmp)
    }

    fn lmsutilsblocks_setVariableTo(context: &mut GlobalContext, name: Symbol, value: Value) {
        let key = MapKey::new(context.heap(), name);
        let growth = context.extension_mut::<Self>().variables.set(key, value);
        count_growth(context, growth);
    }

    fn lmsutilsblocks_changeVariableBy(context: &mut GlobalContext, name: Symbol, change: Value) {
        let previous = context.extension::<Self>().variables.get(context.heap(), name);
        let sum = previous.map_or(change, |previous| javascript::add(context, previous, change));
        Self::lmsutilsblocks_setVariableTo(context, name, sum);
    }

    fn lmsutilsblocks_getVariable(context: &GlobalContext, name: Symbol) -> Value {
        context.extension::<Self>().variables.get(context.heap(), name).unwrap_or(Value::EMPTY)
    }

    fn lmsutilsblocks_deleteVariable(context: &mut GlobalContext, name: Symbol) {
        let key = MapKey::new(context.heap(), name);
        context.extension_mut::<Self>().variables.remove(&key);
    }

    fn lmsutilsblocks_deleteAllVariables(context: &mut GlobalContext) {
        context.extension_mut::<Self>().variables = SymbolMap::default();
    }

    fn lmsutilsblocks_listVariables(context: &mut GlobalContext) -> StringValue {
        let names = context.extension::<Self>().variables.list_names(context.heap(), &context.program().symbols);
        match json::print_array(&names, context.max_string_length(), |name, output| json::print_string(name, output)) {
            Some(units) => context.alloc_utf16(&units),
            None => context.exceed_string_length(),
        }
    }

    fn lmsutilsblocks_greenFlag(context: &mut GlobalContext) -> Terminate {
        context.click_green_flag();
        Terminate(true)
    }

    fn lmsutilsblocks_setUsername(context: &mut GlobalContext, username: Value) {
        context.set_username(username);
    }

    fn lmsutilsblocks_setSpriteSVG(context: &mut GlobalContext, position: Value, svg: Value) {
        let position = javascript::to_number(context.heap(), position);
        let costume_count = context.program()[context.target().sprite_id()].costume_names.len();
        if position.fract() == 0.0 && (1.0..=costume_count as f64).contains(&position) {
            let svg = context.heap().to_string(svg);
            context.replace_costume_svg(position as usize - 1, &svg);
        }
    }

    fn lmsutilsblocks_alertBlock(context: &mut GlobalContext, message: Value) -> Sleep {
        context.wait_for_prompt(Prompt::Alert(context.heap().to_string(message)))
    }

    fn lmsutilsblocks_inputPromptBlock(context: &mut GlobalContext, message: Value) -> Deferred {
        context.show_prompt(Prompt::Text(context.heap().to_string(message)))
    }

    fn lmsutilsblocks_confirmationBlock(context: &mut GlobalContext, message: Value) -> Deferred {
        context.show_prompt(Prompt::Confirm(context.heap().to_string(message)))
    }

    fn lmsutilsblocks_goToLink(context: &mut GlobalContext, url: Value) {
        context.request(HostRequest::OpenLink(context.heap().to_string(url)));
    }

    fn lmsutilsblocks_setClipboard(context: &mut GlobalContext, string: Value) {
        context.request(HostRequest::WriteClipboard(context.heap().to_string(string)));
    }

    fn lmsutilsblocks_readClipboard(context: &mut GlobalContext) -> Deferred {
        context.show_prompt(Prompt::ReadClipboard)
    }

    fn lmsutilsblocks_screenReporter(context: &GlobalContext, dimension: Option<Dimension>) -> Value {
        select_dimension(context.window().screen_size, dimension)
    }

    fn lmsutilsblocks_windowReporter(context: &GlobalContext, dimension: Option<Dimension>) -> Value {
        select_dimension(context.window().viewport_size, dimension)
    }

    fn lmsutilsblocks_osBrowserDetails(context: &mut GlobalContext, platform: Option<Platform>) -> Value {
        let name = match platform {
            Some(Platform::OperatingSystem) => context.get_operating_system(),
            Some(Platform::Browser) => "Chrome",
            None => return Value::UNDEFINED,
        };
        context.alloc_str(name).into()
    }
}

fn select_dimension(size: [i32; 2], dimension: Option<Dimension>) -> Value {
    dimension.map_or(Value::EMPTY, |dimension| Value::number(size[dimension as usize].into()))
}
