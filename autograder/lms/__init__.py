"""The files of learning platforms: downloads, rosters, grade sheets and feedback zips."""
