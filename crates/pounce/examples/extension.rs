//! Adds an extension: a reporter with its own state, a reporter that waits for the host, and a hat.
//!
//! `cargo run --example extension`

use std::sync::Arc;

use pounce::extension::inputs::{Any, Number};
use pounce::extension::results::Deferred;
use pounce::extension::{BlockSet, Extension, GlobalContext, LocalContext, PendingResult, Value, create_registry};
use pounce::{Compiled, Host, Options, Player, Units};

pounce::extension::blocks! {
    trait ShopBlocks for Custom {
        shop_earn(Local, COINS: Number) -> f64: "coins after earning {}";
        shop_getPrice(Global, ITEM: Any) -> Deferred: "price of {}";
    }
    without functions {
        shop_whenQuoted(): "when a price is quoted" = RestartingHat;
    }
}

#[derive(Default)]
struct Shop {
    requests: Vec<(String, PendingResult)>,
}

impl Extension for Shop {
    /// Each sprite's coins.
    type TargetState = f64;

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    /// Answers the previous frame's requests. A real shop would poll a channel here.
    fn on_frame(context: &mut GlobalContext) {
        for (item, pending) in std::mem::take(&mut context.extension_mut::<Self>().requests) {
            context.resolve(pending, Value::number(item.len() as f64));
            context.start_hats(&shop_whenQuoted, None);
        }
    }
}

impl ShopBlocks<GlobalContext> for Shop {
    fn shop_earn(context: &mut LocalContext, coins: f64) -> f64 {
        let balance = context.target_state::<Self>();
        *balance += coins;
        *balance
    }

    fn shop_getPrice(context: &mut GlobalContext, item: Value) -> Deferred {
        let (item, (deferred, pending)) = (context.heap().to_string(item), context.defer());
        context.extension_mut::<Self>().requests.push((item, pending));
        deferred
    }
}

/// In the notation that the tests use. In an .sb3 file the blocks have these opcodes and input names.
const PROJECT: &str = r#"
    on whenflagclicked() { say(shop_earn(10) - shop_getPrice("apple")) }
    on shop_whenQuoted() { say("quoted") }"#;

struct Printer;

impl Host for Printer {
    fn said(&mut self, text: Units<'_>) {
        println!("{}", text.to_string_lossy());
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let registry = create_registry().with(|_| Shop::default());
    let project = scratch_notation::to_sb3_with_blocks(PROJECT, registry.blocks())?;
    let options = Options { registry: Arc::new(registry), ..Options::deterministic() };
    let mut player = Player::new(&Compiled::from_bytes(project, &options)?, Box::new(Printer))?;
    player.green_flag();
    while player.machine().is_busy() {
        player.step()?;
    }
    Ok(())
}
