# Ukrainian. CLDR and many writers use the modifier letter for the apostrophe, which espeak-ng can't read.
letters: {ʼ: "'"}
