//! Bounds the page loads of each site over an hour and over a day, for all clients together.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Site;
use crate::driver::{Browser, Millis, Owner, Stored};
use crate::{Error, Kind, Result};

const MINUTE: Millis = 60_000;
/// The two spans, in minutes.
const HOUR: i64 = 60;
const DAY: i64 = 24 * HOUR;

/// The most page loads in any hour, and in any 24 hours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub hour: u32,
    pub day: u32,
}

/// The last day's page loads, by the site's name.
#[derive(Default, Serialize, Deserialize)]
pub struct Usage(BTreeMap<String, Spent>);

#[derive(Default, Serialize, Deserialize)]
struct Spent {
    /// As the latest call had it.
    budget: Budget,
    /// The loads in each minute of Unix time.
    loads: BTreeMap<i64, u32>,
}

/// One line of the popup.
#[derive(Debug, PartialEq, Serialize)]
pub struct Standing {
    site: String,
    used: Budget,
    budget: Budget,
}

impl Stored for Usage {
    const NAME: &'static str = "site-usage";
}

/// Counts one page load, or says when it can be made.
pub async fn spend(browser: &impl Browser, site: &Site) -> Result<()> {
    let chosen = browser.settings().site_budgets.get(site.id).map(|&[hour, day]| Budget { hour, day });
    browser.state::<Usage>(Owner::Installation).await?.spend(
        site,
        chosen.unwrap_or(site.budget),
        browser.now(),
    )
}

impl Usage {
    fn spend(&mut self, site: &Site, budget: Budget, now: Millis) -> Result<()> {
        let (spent, minute) = (self.0.entry(site.name.into()).or_default(), now / MINUTE);
        spent.budget = budget;
        // A clock that was set back must not leave loads in the future.
        spent.loads.retain(|at, _| (minute - DAY + 1..=minute).contains(at));
        let spans = [(HOUR, budget.hour, "an hour"), (DAY, budget.day, "a day")];
        let waits = spans.into_iter().map(|(span, most, name)| (spent.wait(span, most, minute), most, name));
        let Some((wait @ 1.., most, name)) = waits.max() else {
            *spent.loads.entry(minute).or_default() += 1;
            return Ok(());
        };
        let when = if wait < HOUR {
            format!("{wait} min")
        } else {
            format!("{} h {} min", wait / HOUR, wait % HOUR)
        };
        Err(Error::new(
            Kind::RateLimited,
            format!(
                "the budget of {most} page loads {name} on {} is spent, and refills in {when}",
                site.name
            ),
            "It protects the user's account, so call again then. Only the user can change it, with the setting \
             site_budget.",
        ))
    }

    /// The sites that were used in the last day.
    pub fn standings(&self, now: Millis) -> Vec<Standing> {
        let standing = |(site, spent): (&String, &Spent)| {
            let within = |span| spent.loads.range(now / MINUTE - span + 1..).map(|(_, loads)| loads).sum();
            Standing {
                site: site.clone(),
                used: Budget { hour: within(HOUR), day: within(DAY) },
                budget: spent.budget,
            }
        };
        self.0.iter().map(standing).filter(|standing| standing.used.day > 0).collect()
    }
}

impl Spent {
    /// The minutes until fewer than `most` loads lie within the last `span`.
    fn wait(&self, span: i64, most: u32, minute: i64) -> i64 {
        let mut count = 0;
        let fills = |(_, loads): &(&i64, &u32)| {
            count += **loads;
            count >= most
        };
        self.loads.iter().rev().find(fills).map_or(0, |(at, _)| at + span - minute)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sites::{x, xhs};

    #[test]
    fn each_span_refills_as_its_loads_leave_it() {
        let (mut usage, budget) = (Usage::default(), Budget { hour: 2, day: 3 });
        let mut load =
            |site, minute: i64| usage.spend(site, budget, minute * MINUTE).map_err(|error| error.message);
        assert_eq!([load(&xhs::SITE, 0), load(&xhs::SITE, 10)], [Ok(()), Ok(())]);
        assert!(
            load(&xhs::SITE, 15)
                .unwrap_err()
                .ends_with("2 page loads an hour on Xiaohongshu is spent, and refills in 45 min")
        );
        assert_eq!([load(&x::SITE, 15), load(&xhs::SITE, 60)], [Ok(()), Ok(())]);
        assert!(
            load(&xhs::SITE, 61)
                .unwrap_err()
                .ends_with("3 page loads a day on Xiaohongshu is spent, and refills in 22 h 59 min")
        );
        assert_eq!(load(&xhs::SITE, DAY), Ok(()));
        let used = Budget { hour: 1, day: 3 };
        assert_eq!(usage.standings(DAY * MINUTE)[1], Standing { site: "Xiaohongshu".into(), used, budget });
        assert_eq!(usage.standings(2 * DAY * MINUTE), []);
    }
}
