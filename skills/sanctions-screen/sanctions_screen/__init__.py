"""Screens names and wallet addresses against OFAC's SDN list."""
