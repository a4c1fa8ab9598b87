//! Asks a search API or a model, through the relay, which adds the address and the key.

use std::time::Duration;

use serde_json::Value;

use crate::base::retry;
use crate::base::text::cut;
use crate::driver::Call;
use crate::driver::clock::{self, Deadline};
use crate::wire::protocol::Question;
use crate::wire::service::{Post, Posted, Service};
use crate::{Error, Kind, Result};

pub enum Answer {
    Json(Value),
    /// The service does not take a request of this shape.
    Rejected(Error),
    /// The time is up, and the request is still under way.
    Late,
}

/// Waits out a passing fault while there is time. With no `body`, it awaits a request that was [`Answer::Late`].
pub async fn ask(call: &Call, service: Service, body: Option<Value>, deadline: Deadline) -> Result<Answer> {
    let mut attempt = 1;
    loop {
        let post = Post { service, body: body.clone(), patience_ms: deadline.left_ms() };
        let Some(posted) = call.ask::<Option<Posted>>(Question::Post(post)).await? else {
            return Ok(Answer::Late);
        };
        let now = Duration::from_millis(clock::now() as u64);
        let pause = retry::pause_ms(attempt, posted.retry_after.as_deref().unwrap_or_default(), now);
        let is_worth_it = body.is_some() && attempt < retry::ATTEMPTS && pause < deadline.left_ms();
        if !(retry::may_pass(posted.status) && is_worth_it) {
            return read(service, &posted, pause);
        }
        call.stage("Waiting to try again");
        clock::sleep(pause).await;
        attempt += 1;
    }
}

fn read(service: Service, Posted { status, body, .. }: &Posted, pause_ms: u32) -> Result<Answer> {
    let (kind, hint) = match status {
        200 => match serde_json::from_str(body) {
            Ok(answer) => return Ok(Answer::Json(answer)),
            Err(_) => (Kind::Unreadable, "The answer is not JSON. Check the service's address.".into()),
        },
        401..=403 => {
            (Kind::Configuration, format!("Ask the user to check {} and its credit.", service.key_variable()))
        }
        429 => (Kind::RateLimited, format!("Call again in {} s.", pause_ms.div_ceil(1000))),
        500.. => (Kind::Http, "Call again later.".into()),
        _ => (Kind::Http, "Tell the user what the service answered.".into()),
    };
    let error = Error::new(kind, format!("{} error {status}: {}", service.name(), cut(body, 1024)), hint);
    if matches!(status, 400 | 422) { Ok(Answer::Rejected(error)) } else { Err(error) }
}
