"""Ofgem's DNO Common Network Asset Indices Methodology (CNAIM), version 2.1, for transformers.

Contains public sector information licensed under the Open Government Licence v3.0. T and EQ in comments are the
document's tables and equations.
"""
