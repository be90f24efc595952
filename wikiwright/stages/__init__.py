"""The writing stages: plain functions of their inputs and a model."""
