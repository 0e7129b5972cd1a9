//! Streams and events. Work is put off until something waits for it, so a missing wait shows.

use std::collections::{HashMap, VecDeque};
use std::time::Instant;

use crate::machine::{Machine, Refusal, Result, require};
use crate::memory::Owner;

/// A device, and a stream's handle. That of the default stream is 0.
pub type StreamId = (Owner, usize);

pub type Work = Box<dyn FnOnce(&mut Machine) -> Result + Send>;

struct Queued {
    work: Work,
    /// Addresses in the allocations and modules that it needs.
    uses: Vec<usize>,
}

#[derive(Default)]
struct Stream {
    waiting: VecDeque<Queued>,
    done: u64,
    /// The first failure of work that no wait has reported.
    failure: Option<Refusal>,
}

struct Event {
    owner: Owner,
    timed: bool,
    /// The stream, and how much of its work comes before the event.
    position: Option<(StreamId, u64)>,
    time: Option<Instant>,
}

#[derive(Default)]
pub struct Streams {
    streams: HashMap<StreamId, Stream>,
    events: HashMap<usize, Event>,
    /// Whether work on any stream but the default one runs at once, so that it can come too early.
    pub rush: bool,
}

impl Streams {
    /// The streams and the events that are not destroyed.
    pub fn live(&self) -> (usize, usize) {
        (self.streams.keys().filter(|(_, handle)| *handle != 0).count(), self.events.len())
    }

    /// Refuses if queued work needs an address for which `held` is true.
    pub fn require_unused(&self, held: impl Fn(usize) -> bool) -> Result {
        let mut waiting = self.streams.values().flat_map(|stream| &stream.waiting);
        require(
            !waiting.any(|it| it.uses.iter().any(|&address| held(address))),
            Refusal::StillInUse,
        )
    }

    pub fn owner(&self, handle: usize) -> Result<Owner> {
        self.streams.keys().find(|id| id.1 == handle).map(|id| id.0).ok_or(Refusal::BadHandle)
    }

    fn get(&mut self, id: StreamId) -> Result<&mut Stream> {
        require(id.1 == 0 || self.streams.contains_key(&id), Refusal::BadHandle)?;
        Ok(self.streams.entry(id).or_default())
    }

    fn end(&mut self, id: StreamId) -> Result<u64> {
        self.get(id).map(|stream| stream.done + stream.waiting.len() as u64)
    }

    fn event(&mut self, handle: usize) -> Result<&mut Event> {
        self.events.get_mut(&handle).ok_or(Refusal::BadHandle)
    }

    fn is_past(&self, (id, count): (StreamId, u64)) -> bool {
        self.streams.get(&id).is_none_or(|stream| stream.done >= count)
    }
}

impl Machine {
    pub fn create_stream(&mut self, owner: Owner, flags: u32) -> Result<usize> {
        // Only streams that do not wait for the default one are known here.
        require(flags == 1, Refusal::InvalidValue)?;
        let handle = self.new_handle();
        self.streams.streams.insert((owner, handle), Stream::default());
        Ok(handle)
    }

    pub fn destroy_stream(&mut self, id: StreamId) -> Result {
        require(id.1 != 0, Refusal::BadHandle)?;
        require(self.streams.get(id)?.waiting.is_empty(), Refusal::StillInUse)?;
        self.streams.streams.remove(&id);
        Ok(())
    }

    pub fn queue(&mut self, id: StreamId, uses: Vec<usize>, work: Work) -> Result {
        self.streams.get(id)?.waiting.push_back(Queued { work, uses });
        if self.streams.rush && id.1 != 0 { self.synchronize(id) } else { Ok(()) }
    }

    /// Runs a stream's work up to a position, and no further.
    fn advance(&mut self, position @ (id, _): (StreamId, u64)) -> Result {
        while !self.streams.is_past(position) {
            let next = self.streams.get(id)?.waiting.pop_front().ok_or(Refusal::BadHandle)?;
            let failure = (next.work)(self).err();
            let stream = self.streams.get(id)?;
            stream.done += 1;
            stream.failure = stream.failure.or(failure);
        }
        self.streams
            .streams
            .get_mut(&id)
            .and_then(|stream| stream.failure.take())
            .map_or(Ok(()), Err)
    }

    pub fn synchronize(&mut self, id: StreamId) -> Result {
        let end = self.streams.end(id)?;
        self.advance((id, end))
    }

    pub fn synchronize_all(&mut self, owner: Owner) -> Result {
        let own: Vec<_> = self.streams.streams.keys().filter(|id| id.0 == owner).copied().collect();
        own.into_iter().try_for_each(|id| self.synchronize(id))
    }

    pub fn create_event(&mut self, owner: Owner, flags: u32) -> Result<usize> {
        // The one flag that is known here turns timing off.
        require(flags & !2 == 0, Refusal::InvalidValue)?;
        let handle = self.new_handle();
        let event = Event { owner, timed: flags == 0, position: None, time: None };
        self.streams.events.insert(handle, event);
        Ok(handle)
    }

    pub fn destroy_event(&mut self, handle: usize) -> Result {
        self.streams.events.remove(&handle).map(drop).ok_or(Refusal::BadHandle)
    }

    pub fn record(&mut self, handle: usize, id: StreamId) -> Result {
        let position = Some((id, self.streams.end(id)? + 1));
        let event = self.streams.event(handle)?;
        require(event.owner == id.0, Refusal::WrongContext)?;
        (event.position, event.time) = (position, None);
        let stamp = move |machine: &mut Self| {
            if let Some(event) =
                machine.streams.event(handle).ok().filter(|it| it.position == position)
            {
                event.time = Some(Instant::now());
            }
            Ok(())
        };
        self.queue(id, Vec::new(), Box::new(stamp))
    }

    fn position(&mut self, event: usize) -> Result<(StreamId, u64)> {
        self.streams.event(event)?.position.ok_or(Refusal::BadHandle)
    }

    pub fn hold_until(&mut self, id: StreamId, event: usize, flags: u32) -> Result {
        require(flags == 0, Refusal::InvalidValue)?;
        // An event that was never recorded holds nothing back.
        let Some(position) = self.streams.event(event)?.position else { return Ok(()) };
        self.queue(id, Vec::new(), Box::new(move |machine| machine.advance(position)))
    }

    pub fn wait_for(&mut self, event: usize) -> Result {
        let position = self.position(event)?;
        self.advance(position)
    }

    /// Says that work is not done, and then does it, so that a loop that asks comes to an end.
    pub fn query(&mut self, event: usize) -> Result {
        let position = self.position(event)?;
        let was_done = self.streams.is_past(position);
        self.advance(position).and(require(was_done, Refusal::NotReady))
    }

    pub fn milliseconds(&mut self, start: usize, end: usize) -> Result<f32> {
        let mut time = |handle| {
            let event = self.streams.event(handle)?;
            event.time.filter(|_| event.timed).ok_or(Refusal::BadHandle)
        };
        let (start, end) = (time(start)?, time(end)?);
        Ok(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1e3)
    }
}
