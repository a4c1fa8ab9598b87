//! Turns a relay's messages into calls, and their outcomes into replies.

use std::rc::Rc;

use serde_json::Value;

use super::{Worker, panel};
use crate::chrome::task;
use crate::driver::Client;
use crate::tools::catalog;
use crate::wire::protocol::{ToRelay, ToWorker};

impl Worker {
    pub(super) fn handle(self: &Rc<Self>, client: &Rc<Client>, message: ToWorker) {
        match message {
            ToWorker::Call { id, client: name, tool, arguments } => {
                client.name.replace(name);
                self.begin(client.clone(), id, tool, arguments);
            }
            ToWorker::Cancel { id } => client.cancel(id),
            ToWorker::Ping { id } => client.send(&ToRelay::Pong { id, paused: self.panel.is_paused() }),
            ToWorker::Answer { id, answer } => client.answer(id, answer),
            ToWorker::Policy(policy) => self.driver.set_policy(client, policy),
            ToWorker::RelaysChanged => self.discovery.look_now(),
            ToWorker::Challenge { .. } | ToWorker::Welcome { .. } => {}
        }
    }

    fn begin(self: &Rc<Self>, client: Rc<Client>, id: u64, tool: String, arguments: Value) {
        let entry = self.panel.begin(&client.name.borrow(), &tool, &arguments);
        let is_paused = self.panel.is_paused();
        let running = self.driver.run(&client, id, move |call| async move {
            if is_paused { Err(panel::paused()) } else { catalog::dispatch(&tool, arguments, &call).await }
        });
        let worker = self.clone();
        task::spawn(async move {
            let outcome = running.await;
            worker.panel.end(entry, outcome.as_ref().err().map(|error| error.kind));
            client.send(&ToRelay::Done { id, outcome });
        });
    }
}
