//! Waiting until a page is worth another look.

use super::idle::{Activity, MeasureActivity};
use super::{Next, Rule};
use crate::driver::Tab;
use crate::{Kind, Result};

/// A page that changes all the time is reported no more often than this.
const BETWEEN_MS: f64 = 100.0;

/// It is kept from one wait to the next, so that a change between them is not missed.
#[derive(Clone, Copy, Default)]
pub struct Changed {
    reported: Version,
    reported_at: f64,
    /// Absent while a change waits to be reported.
    unchanged: Option<Activity>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Version {
    commits: u32,
    changes: u32,
    last_request_at: f64,
}

impl Rule for Changed {
    /// Nothing while the document is being replaced.
    type Signs = Option<Version>;
    type Outcome = ();

    async fn signs(&mut self, tab: &Tab) -> Result<Option<Version>> {
        let changes = match tab.top().look(MeasureActivity { after_load_ms: 0 }).await {
            Err(error) if error.kind == Kind::Browser => return Ok(None),
            activity => activity?.changes,
        };
        Ok(Some(tab.state(|state| Version {
            commits: state.commits,
            changes,
            last_request_at: state.last_request_at,
        })))
    }

    fn judge(&mut self, version: Option<Version>, now: f64) -> Next<()> {
        let same = version.filter(|version| *version == self.reported);
        self.unchanged = same.map(|Version { changes, .. }| Activity { changes, ..Activity::default() });
        match (self.reported_at + BETWEEN_MS - now) as u32 {
            _ if same.is_some() => Next::Again(u32::MAX),
            0 => {
                (self.reported, self.reported_at) = (version.unwrap_or_default(), now);
                Next::Done(())
            }
            early_ms => Next::Again(early_ms),
        }
    }

    async fn stirred(&mut self, tab: &Tab) -> Result<()> {
        match self.unchanged {
            // The call fails when the document goes away, which is a change too.
            Some(activity) => activity.next(tab).await.or(Ok(())),
            None => std::future::pending().await,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_change_is_reported_once_and_not_too_often() {
        let (mut rule, first) = (Changed::default(), Version { commits: 1, ..Version::default() });
        assert_eq!(rule.judge(Some(first), 1_000.0), Next::Done(()));
        assert_eq!(rule.judge(Some(first), 1_010.0), Next::Again(u32::MAX));
        let edited = Version { changes: 1, ..first };
        assert_eq!(rule.judge(Some(edited), 1_020.0), Next::Again(80));
        assert_eq!(rule.judge(Some(edited), 1_100.0), Next::Done(()));
        assert_eq!(rule.judge(Some(Version { last_request_at: 1.0, ..edited }), 2_000.0), Next::Done(()));
        assert_eq!(rule.judge(None, 3_000.0), Next::Done(()));
    }
}
