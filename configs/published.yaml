# Figures quoted from publications, by corpus. They are shown apart, and never ranked.
ddi2013:
  - {system: HKG-DDIE, figure: "85.4", protocol: "micro-F1, all pairs; biomedical encoder"}
  - {system: BioLinkBERT-large, figure: "83.4", protocol: "micro-F1, all pairs; from BLURB"}
  - {system: PubMedBERT, figure: "82.4", protocol: "micro-F1, all pairs; from BLURB"}
  - {system: BioBERT, figure: "80.9", protocol: "micro-F1, all pairs; from BLURB"}
  - {system: BioBERT with Gaussian noise, figure: "84.4", protocol: "F1 with negative pairs filtered out"}
  - {system: MCPCNN with Gaussian noise, figure: "73.8", protocol: "F1 with negative pairs filtered out"}
  - {system: R-BioBERT with BLSTM, figure: "83.3", protocol: "macro-F1, negative class included, 3,055 filtered pairs"}
