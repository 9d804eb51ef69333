"""The classical Kikuchi method: tensor, operator, eigensolver and calibrated test."""
