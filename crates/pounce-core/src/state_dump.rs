//! The `--dump-state` format.

use std::io::{self, Write};

use scratch_ast::SpriteId;
use scratch_runtime::{Runtime, TargetView};
use scratch_value::{Heap, Units, Value};

/// Streams the state of every target to `output` as one line of JSON.
pub fn write_state(machine: &Runtime, output: &mut impl Write) -> io::Result<()> {
    let mut writer = StateWriter { output, heap: machine.heap() };
    write!(writer.output, r#"{{"frame":{},"targets":"#, machine.frames())?;
    writer.write_sequence(*b"[]", machine.targets(), StateWriter::write_target)?;
    writeln!(writer.output, "}}")
}

/// Writes JSON without serde, because a Rust string cannot hold a lone surrogate.
struct StateWriter<'a, W> {
    output: &'a mut W,
    heap: &'a Heap,
}

impl<W: Write> StateWriter<'_, W> {
    fn write_target(&mut self, target: TargetView<'_>) -> io::Result<()> {
        let name = serde_json::Value::from(target.sprite().info.name.as_str());
        write!(self.output, r#"{{"name":{name},"clone":{}"#, target.is_clone())?;
        if target.sprite_id() != SpriteId::STAGE {
            let [x, y] = target.position();
            for (key, number) in [("x", x), ("y", y), ("direction", target.direction()), ("size", target.size())] {
                write!(self.output, r#","{key}":"#)?;
                self.write_number(number)?;
            }
            write!(self.output, r#","visible":{},"layer":{},"bubble":"#, target.is_visible(), target.layer())?;
            self.write_string(Units::Utf16(target.bubble()))?;
        }
        write!(self.output, r#","costume":{},"volume":"#, target.costume() + 1)?;
        self.write_number(target.volume())?;
        self.write_object("effects", target.effects().filter(|&(_, amount)| amount != 0.0), Self::write_number)?;
        self.write_object("variables", target.variables(), Self::write_value)?;
        self.write_object("lists", target.lists(), |writer, items| {
            writer.write_sequence(*b"[]", items.iter().copied(), Self::write_value)
        })?;
        write!(self.output, "}}")
    }

    fn write_sequence<T>(
        &mut self,
        [open, close]: [u8; 2],
        items: impl Iterator<Item = T>,
        write_item: impl Fn(&mut Self, T) -> io::Result<()>,
    ) -> io::Result<()> {
        self.output.write_all(&[open])?;
        for (index, item) in items.enumerate() {
            self.output.write_all(if index == 0 { b"" } else { b"," })?;
            write_item(self, item)?;
        }
        self.output.write_all(&[close])
    }

    fn write_object<'name, T>(
        &mut self,
        key: &str,
        members: impl Iterator<Item = (&'name str, T)>,
        write_member: impl Fn(&mut Self, T) -> io::Result<()>,
    ) -> io::Result<()> {
        write!(self.output, r#","{key}":"#)?;
        self.write_sequence(*b"{}", members, |writer, (name, member)| {
            write!(writer.output, "{}:", serde_json::Value::from(name))?;
            write_member(writer, member)
        })
    }

    fn write_number(&mut self, number: f64) -> io::Result<()> {
        let json = if number.is_finite() { self.heap.to_string(number.into()) } else { "null".to_owned() };
        self.output.write_all(json.as_bytes())
    }

    fn write_value(&mut self, value: Value) -> io::Result<()> {
        self.write_string(self.heap.text(value).units())
    }

    fn write_string(&mut self, string: Units<'_>) -> io::Result<()> {
        self.output.write_all(b"\"")?;
        for decoded in char::decode_utf16(string.iter()) {
            match decoded {
                Ok(character @ ('"' | '\\')) => write!(self.output, "\\{character}"),
                Ok(character) if character.is_control() => write!(self.output, "\\u{:04x}", u32::from(character)),
                Ok(character) => self.output.write_all(character.encode_utf8(&mut [0; 4]).as_bytes()),
                Err(error) => write!(self.output, "\\u{:04x}", error.unpaired_surrogate()),
            }?;
        }
        self.output.write_all(b"\"")
    }
}
