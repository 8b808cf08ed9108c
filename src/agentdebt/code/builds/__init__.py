"""Compiling a project's trees and running their tests."""
