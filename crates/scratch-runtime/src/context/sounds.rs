//! Plays and stops sounds, and makes threads wait for them.
//!
//! A method that takes an `index` acts on the running sprite's sound at that index, and panics if there is none.

use scratch_audio::{Command, Effects, OwnerId, Region};
use scratch_blocks::results::Sleep;
use scratch_blocks::sound::SoundEffect;
use scratch_value::{Value, is_js_space, math};
use slotmap::Key;

use super::{GlobalContext, LocalContext, State};
use crate::ids::TargetId;
use crate::scheduler::Scheduler;
use crate::sounds::{Playback, SoundOutput, SoundPlayer};

/// For this many milliseconds after its start, a sound is not restarted.
const STARTING_TIME: f64 = 25.0;

fn get_playback_rate(effects: Effects) -> f64 {
    2f64.powf(effects.pitch / 120.0)
}

/// Resumes the thread that waits for `playback`, if any.
fn end_wait(scheduler: &mut Scheduler, playback: Option<Playback>) {
    if let Some(timer) = playback.and_then(|playback| playback.timer) {
        scheduler.fire_timer_early(timer);
    }
}

/// Applies `change` to the playback of `player` at the time `now`, and moves the end of any wait for it.
fn change_playback(scheduler: &mut Scheduler, player: &mut SoundPlayer, now: f64, change: impl FnOnce(&mut Playback)) {
    let Some(playback) = &mut player.playback else { return };
    playback.advance(now);
    change(playback);
    let timer = playback.timer.and_then(|timer| scheduler.timers.cancel(timer));
    playback.timer = timer.map(|timer| scheduler.timers.set(playback.get_end_time(player.milliseconds), timer));
}

impl State {
    fn get_sound_effects(&self, id: TargetId) -> (OwnerId, Effects) {
        let state = &self.world.targets[id].state;
        let [pitch, pan] = state.sound_effects;
        (OwnerId(id.data().as_ffi()), Effects { volume: state.volume, pitch, pan })
    }

    fn get_sound_output(&self) -> SoundOutput {
        self.extensions.states.get::<(), SoundOutput>().copied().unwrap_or_default()
    }

    pub fn stop_all_sounds(&mut self) {
        self.host.play(Command::StopAll);
        for player in self.sound_players.iter_mut().flatten() {
            end_wait(&mut self.scheduler, player.playback.take());
        }
    }

    pub fn stop_awaited_sounds(&mut self, target: TargetId) {
        self.stop_sounds_where(target, |_, playback| playback.is_awaited);
    }

    /// Stops the sounds that `owner` started, and for whose index and playback `should_stop` is true.
    fn stop_sounds_where(&mut self, owner: TargetId, should_stop: impl Fn(usize, &Playback) -> bool) {
        for (index, player) in self.sound_players[self.world.targets[owner].sprite.0 as usize].iter_mut().enumerate() {
            let stopped = player.playback.take_if(|playback| playback.owner == owner && should_stop(index, playback));
            if stopped.is_some() {
                self.host.play(Command::Stop { sound: player.sound });
                end_wait(&mut self.scheduler, stopped);
            }
        }
    }

    /// Applies `target`'s volume and effects to its sounds. In real time, a wait for one follows the new pitch.
    pub fn apply_sound_effects(&mut self, target: TargetId) {
        let (owner, effects) = self.get_sound_effects(target);
        self.host.play(Command::SetEffects { owner, effects });
        if self.settings.deterministic {
            return;
        }
        let rate = get_playback_rate(effects);
        for player in &mut self.sound_players[self.world.targets[target].sprite.0 as usize] {
            if player.playback.is_some_and(|playback| playback.owner == target && playback.rate != rate) {
                change_playback(&mut self.scheduler, player, self.clock.frame_time, |playback| playback.rate = rate);
            }
        }
    }

    pub fn clear_sound_effects(&mut self, target: TargetId) {
        self.world.targets[target].state.sound_effects = [0.0; 2];
        self.apply_sound_effects(target);
    }
}

impl LocalContext {
    /// Returns the index of the running sprite's sound called `sound`, or else that of the integer that it starts with.
    pub fn find_sound(&self, sound: Value) -> Option<usize> {
        let last = self.program()[self.target().sprite].sound_names.len().checked_sub(1)?;
        self.sprite().sound_names.position(self.heap(), sound).or_else(|| {
            let string = self.heap().to_string(sound);
            let string = string.trim_start_matches(|character: char| u16::try_from(character).is_ok_and(is_js_space));
            let sign_length = usize::from(string.starts_with(['+', '-']));
            let digit_count = string[sign_length..].bytes().take_while(u8::is_ascii_digit).count();
            let number: f64 = string[..sign_length + digit_count].parse().ok()?;
            Some((math::wrap(number - 1.0, 0.0, last as f64) as usize).min(last))
        })
    }
}

impl GlobalContext {
    /// Sends `command` to the host's mixer.
    pub fn send_sound_command(&mut self, command: Command) {
        self.state.host.play(command);
    }

    fn get_player_mut(&mut self, index: usize) -> &mut SoundPlayer {
        let sprite = self.target().sprite.0 as usize;
        &mut self.state.sound_players[sprite][index]
    }

    /// Returns the length of the sound at `index`, in milliseconds.
    pub fn measure_sound(&mut self, index: usize) -> f64 {
        let sprite = self.target().sprite.0 as usize;
        let state = &mut self.state;
        let player = &mut state.sound_players[sprite][index];
        if !state.settings.deterministic
            && !std::mem::replace(&mut player.is_measured, true)
            && let Some(duration) = state.host.sound_duration(player.sound)
        {
            player.milliseconds = duration.as_secs_f64() * 1000.0;
        }
        player.milliseconds
    }

    /// Returns the number of channels of the sound `file`, if the host can decode it.
    pub fn count_sound_channels(&mut self, file: &[u8]) -> Option<usize> {
        self.state.host.count_sound_channels(file)
    }

    /// Starts the sound at `index`, or only `region` of it. That ends any wait for its previous start.
    pub fn start_sound(&mut self, index: usize, region: Option<Region>) {
        let (target, now) = (self.target_id(), self.frame_time());
        let ((owner, effects), is_paused) =
            (self.state.get_sound_effects(target), self.state.get_sound_output().is_paused);
        let Region { start, end } = region.unwrap_or(Region::WHOLE);
        let player = self.get_player_mut(index);
        let (sound, previous) = (player.sound, player.playback);
        // An ordinary start of a sound that has only just started differs too little to tell from a restart.
        let continued = previous.filter(|previous| {
            let is_starting = previous.owner == target && now - previous.start_time < STARTING_TIME;
            is_starting && (region.is_some() || previous.loop_bounds.is_some())
        });
        let restarted = Playback {
            owner: target,
            is_awaited: false,
            timer: None,
            start_time: now,
            update_time: now,
            position: 1000.0 * start,
            remaining: 1000.0 * (end - start).max(0.0),
            loop_bounds: None,
            rate: get_playback_rate(effects),
            is_paused,
        };
        player.playback = Some(Playback { is_awaited: false, timer: None, ..continued.unwrap_or(restarted) });
        end_wait(&mut self.state.scheduler, previous);
        if continued.is_none() {
            self.send_sound_command(Command::Play { sound, owner, effects });
            if let Some(region) = region {
                self.send_sound_command(Command::Trim { sound, region });
            }
        }
    }

    /// Blocks the running thread until the sound at `index`, which has just been started, ends.
    pub fn wait_for_sound(&mut self, index: usize) -> Sleep {
        let (duration, now) = (self.measure_sound(index), self.frame_time());
        let Some(playback) = self.get_player_mut(index).playback else { return Sleep(false) };
        // Measured from `update_time`, the delay of a sound that starts now is not rounded.
        let delay = Playback { update_time: playback.update_time - now, ..playback }.get_end_time(duration);
        let timer = Some(self.set_timer(delay, None));
        self.get_player_mut(index).playback = Some(Playback { is_awaited: true, timer, ..playback });
        Sleep(true)
    }

    /// Stops the sound at `index`, if the running target started it.
    pub fn stop_sound(&mut self, index: usize) {
        let target = self.target_id();
        self.state.stop_sounds_where(target, |candidate, _| candidate == index);
    }

    /// Returns whether the sound at `index` has started and not ended. It may be paused.
    pub fn is_sound_playing(&mut self, index: usize) -> bool {
        let (playback, now) = (self.get_player_mut(index).playback, self.frame_time());
        playback.is_some_and(|playback| now < playback.get_end_time(self.measure_sound(index)))
    }

    /// Returns whether the sound at `index` is set to loop.
    pub fn is_sound_looping(&self, index: usize) -> bool {
        let player = &self.state.sound_players[self.target().sprite.0 as usize][index];
        player.playback.is_some_and(|playback| playback.loop_bounds.is_some())
    }

    /// Repeats `region` of the sound at `index`, which starts unless it is playing. An empty region is the whole sound.
    pub fn loop_sound(&mut self, index: usize, region: Region) {
        if !self.is_sound_playing(index) {
            self.start_sound(index, None);
            self.get_player_mut(index).playback.iter_mut().for_each(|playback| playback.is_awaited = true);
        }
        let seconds = self.measure_sound(index) / 1000.0;
        let is_valid = (0.0..region.end.min(seconds)).contains(&region.start);
        self.set_sound_loop(index, Some(if is_valid { region } else { Region::WHOLE }));
    }

    /// Lets the sound at `index` play on to its end.
    pub fn end_sound_loop(&mut self, index: usize) {
        self.set_sound_loop(index, None);
    }

    fn set_sound_loop(&mut self, index: usize, region: Option<Region>) {
        let (duration, sprite) = (self.measure_sound(index), self.target().sprite.0 as usize);
        let bounds = region.map(|region| [1000.0 * region.start, duration.min(1000.0 * region.end)]);
        let state = &mut self.state;
        let player = &mut state.sound_players[sprite][index];
        state.host.play(Command::SetLoop { sound: player.sound, region });
        change_playback(&mut state.scheduler, player, state.clock.frame_time, |playback| playback.loop_bounds = bounds);
    }

    /// Pauses or resumes every sound and note, and those that start meanwhile. Waits for sounds last longer.
    pub fn set_sounds_paused(&mut self, is_paused: bool) {
        let state = &mut self.state;
        let output = state.extensions.states.get_or_default::<(), SoundOutput>();
        if std::mem::replace(&mut output.is_paused, is_paused) != is_paused {
            state.host.play(Command::SetPaused(is_paused));
            for player in state.sound_players.iter_mut().flatten() {
                change_playback(&mut state.scheduler, player, state.clock.frame_time, |playback| {
                    playback.is_paused = is_paused
                });
            }
        }
    }

    /// Returns the gain of all sounds and notes, from 0 to 1.
    pub fn output_gain(&self) -> f64 {
        self.state.get_sound_output().gain.into()
    }

    /// Sets the gain of all sounds and notes to `gain`, clamped to 0 to 1.
    pub fn set_output_gain(&mut self, gain: f64) {
        self.state.extensions.states.get_or_default::<(), SoundOutput>().gain = gain.clamp(0.0, 1.0) as f32;
        self.send_sound_command(Command::SetVolume(100.0 * self.output_gain()));
    }

    /// Returns the amount of `effect` on the sounds of `target`.
    pub fn get_sound_effect(&self, target: TargetId, effect: SoundEffect) -> f64 {
        self.state.world.targets[target].state.sound_effects[effect as usize]
    }
}
