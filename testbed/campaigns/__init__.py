"""Campaigns: many programs, each compiled by Thimble, run under QEMU and compared with a known result."""
