//! What the sources with the first claim get of a budget: all of themselves, or else a fair share.

use base::Result;

use super::cutter::Cutter;
use super::search::fair_share;
use super::source::{Source, Standing};
use crate::section::{Level, Section};

/// A smaller share says too little, so the earlier sources get this and the later ones nothing.
const SMALLEST_SHARE: u64 = 200;

/// The sections of the named and the changed sources, by their index, within `room` tokens.
/// `wanted_by_rest` is about how many tokens the other sources could use.
pub fn sections(
    sources: &[Source],
    mut room: u64,
    wanted_by_rest: u64,
    cutter: &mut Cutter,
) -> Result<Vec<(usize, Section)>> {
    let mut sections = Vec::new();
    for standing in [Standing::Named, Standing::Changed] {
        let mut claims = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            if source.standing == standing && source.has_text() {
                let section = source.section(cutter.fullest(source)?);
                if section.level != Level::Name {
                    claims.push((cutter.cost(&section, room)?, index, section));
                }
            }
        }
        let sizes = || claims.iter().map(|(tokens, ..)| *tokens);
        // A log or a table that must be cut leaves room for the code that it is about.
        let for_data = match sizes().sum::<u64>() > room {
            true => room - wanted_by_rest.min(room / 3 * 2),
            false => u64::MAX,
        };
        let is_data = |index: usize| sources[index].is_data() && !sources[index].is_diff();
        let data = claims.iter().filter(|claim| is_data(claim.1)).map(|claim| claim.0);
        let for_data = fair_share(data.collect(), for_data).max(SMALLEST_SHARE);
        let most = |index: usize| if is_data(index) { for_data } else { u64::MAX };
        let asked = claims.iter().map(|&(tokens, index, _)| tokens.min(most(index)));
        let share = fair_share(asked.collect(), room).max(SMALLEST_SHARE);

        // Those that go in as they are come first, so that a cut one cannot take their room.
        claims.sort_by_key(|&(tokens, index, _)| tokens > share.min(most(index)));
        for (tokens, index, section) in claims {
            let limit = share.min(most(index)).min(room);
            let fitted = match tokens <= limit {
                true => Some((section, tokens)),
                false => cutter.cut_section(&sources[index], limit)?,
            };
            if let Some((section, tokens)) = fitted {
                room -= tokens;
                sections.push((index, section));
            }
        }
    }
    Ok(sections)
}
