"""Fetch abstracts from PubMed, within NCBI's rules."""

from ddizoo.pubmed.client import PubMed
from ddizoo.pubmed.lists import read_pmids

__all__ = ["PubMed", "read_pmids"]
