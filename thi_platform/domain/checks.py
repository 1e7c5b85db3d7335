"""The checks made on every file. Each groups the expectations of one kind, and is an asset check of the same name."""

from enum import StrEnum


class Check(StrEnum):
    POSSIBLE = "values_are_possible"
    SCALE = "columns_keep_their_scale"
    SWAP = "gases_are_not_swapped"
    TDCG = "tdcg_covers_its_gases"
    BUILT = "samples_follow_the_year_built"
    AGE = "ages_agree_with_the_year_built"
    BLANKS = "blank_gases_are_explained"
    NAMEPLATE = "nameplates_are_steady"
    LEFT_OUT = "no_results_left_out"


SLIPS = {
    Check.SCALE: "No column was a hundred or a thousand times the same units' earlier results, or as much smaller.",
    Check.SWAP: "No two gas columns had changed places.",
    Check.TDCG: "No TDCG was under the sum of its own gases.",
    Check.BUILT: "No sample was dated before its unit was built.",
    Check.AGE: "No age disagreed with the year built.",
    Check.BLANKS: "No gas column had blanks and never a zero, as when a blank means not detected.",
    Check.NAMEPLATE: "No file changed what was known of a unit's nameplate.",
    Check.LEFT_OUT: "No column that looks like a result was ignored, and no row with dangerous gas was skipped.",
}
"""What the checks that only raise a doubt expect of the last week's files. A doubt removes nothing."""
