//! Named lines in which calls wait, first come first served. Locks and limits are made of them.

use std::cell::RefCell;
use std::rc::Rc;
use std::task::{Poll, Waker};

#[derive(Clone, Default)]
pub struct Turns(Rc<RefCell<Tickets>>);

#[derive(Default)]
struct Tickets {
    issued: u64,
    open: Vec<Ticket>,
}

struct Ticket {
    number: u64,
    line: String,
    call: Option<u64>,
    waker: Option<Waker>,
}

/// A place in a line. It is given up on drop, and at the latest when its call ends.
pub struct Turn {
    turns: Turns,
    number: u64,
}

impl Turns {
    /// Waits until fewer than `room` are ahead in `line`.
    pub async fn take(&self, line: String, room: usize, call: u64) -> Turn {
        let number = {
            let mut tickets = self.0.borrow_mut();
            tickets.issued += 1;
            let number = tickets.issued;
            tickets.open.push(Ticket { number, line: line.clone(), call: Some(call), waker: None });
            number
        };
        let turn = Turn { turns: self.clone(), number };
        std::future::poll_fn(|context| {
            let mut tickets = self.0.borrow_mut();
            let in_line = tickets.open.iter_mut().filter(|ticket| ticket.line == line);
            match in_line.enumerate().find(|(_, ticket)| ticket.number == number) {
                Some((ahead, ticket)) if ahead >= room => {
                    ticket.waker = Some(context.waker().clone());
                    Poll::Pending
                }
                _ => Poll::Ready(()),
            }
        })
        .await;
        turn
    }

    pub fn end_call(&self, call: u64) {
        self.give_up(|ticket| ticket.call == Some(call));
    }

    fn give_up(&self, chosen: impl Fn(&Ticket) -> bool) {
        let open = &mut self.0.borrow_mut().open;
        open.retain(|ticket| !chosen(ticket));
        open.iter_mut().filter_map(|ticket| ticket.waker.take()).for_each(Waker::wake);
    }
}

impl Turn {
    /// From now on, only dropping it gives it up.
    pub fn outlive_call(&self) {
        let open = &mut self.turns.0.borrow_mut().open;
        open.iter_mut().filter(|ticket| ticket.number == self.number).for_each(|ticket| ticket.call = None);
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.turns.give_up(|ticket| ticket.number == self.number);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_line_lets_in_as_many_as_it_has_room_for_in_the_order_of_asking() {
        let turns = Turns::default();
        let mut asked: Vec<_> = (0..4).map(|call| Box::pin(turns.take("tabs".into(), 2, call))).collect();
        let mut entered: Vec<_> = asked.iter_mut().map(|turn| turn.now_or_never()).collect();
        assert_eq!(entered.iter().map(Option::is_some).collect::<Vec<_>>(), [true, true, false, false]);
        assert!(turns.take("other".into(), 1, 9).now_or_never().is_some());
        entered[1] = None;
        assert!((&mut asked[3]).now_or_never().is_none());
        assert!((&mut asked[2]).now_or_never().is_some());
    }

    #[test]
    fn the_end_of_a_call_frees_a_turn_whose_destructor_never_ran() {
        let turns = Turns::default();
        std::mem::forget(turns.take("lock".into(), 1, 1).now_or_never());
        let mut next = Box::pin(turns.take("lock".into(), 1, 2));
        assert!((&mut next).now_or_never().is_none());
        turns.end_call(1);
        assert!(next.now_or_never().is_some());
    }
}
