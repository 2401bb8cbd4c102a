# Maltese. CLDR's numbers have the modifier letter for the apostrophe, which espeak-ng can't read.
letters: {ʼ: "'"}
