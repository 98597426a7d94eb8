"""The best N sites under hard rules."""
