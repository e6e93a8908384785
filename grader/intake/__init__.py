"""Reading what staff provide for a class: downloads, rosters, partners and dates."""
