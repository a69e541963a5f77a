"""The computation, on arrays alone. It knows no pandas, and writes no sentences.

Read it from the bottom up: `design`, `least_squares`, `estimators`, `subsets`, `criteria`,
`search`, `procedure` and `resampling`.
"""
