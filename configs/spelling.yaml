# How phonemes are respelled for a symbol table that is not StyleTTS2's.

kokoro:
  # Its symbols, by the id at which each run of them starts. The other ids up to 177 are unused.
  size: 178
  symbols:
    0: '$;:,.!?'
    9: "—…\"()“” \u0303ʣʥʦʨᵝꭧAI"
    31: O
    33: Q
    35: ST
    39: W
    41: Yᵊabcdef
    50: hijklmnopqrstuvwxyzɑɐɒæ
    75: βɔɕç
    80: ɖðʤə
    85: ɚɛɜ
    90: ɟ
    92: ɡ
    99: ɥ
    101: ɨɪʝ
    110: ɯɰŋɳɲɴø
    118: ɸθœ
    123: ɹ
    125: ɾɻ
    128: ʁɽʂʃʈʧ
    135: ʊʋ
    138: ʌɣɤ
    142: χʎ
    147: ʒʔ
    156: ˈˌː
    162: ʰ
    164: ʲ
    169: ↓
    171: →↗↘
    177: ᵻ
  # Kokoro's front end, misaki, gives one symbol to each of these pairs where espeak-ng has it as one phoneme.
  ties: {aɪ: I, aʊ: W, eɪ: A, oʊ: O, əʊ: Q, ɔɪ: Y, dʒ: ʤ, tʃ: ʧ, ts: ʦ, dz: ʣ, ss: S}
  # Regular expressions for English, and for phonemes that are not espeak-ng's, such as a lexicon's. The first that
  # matches counts, and a language's own come before those of `all`.
  spelling:
    all: {aɪ: I, aʊ: W, eɪ: A, oʊ: O, əʊ: Q, ɔɪ: Y, dʒ: ʤ, tʃ: ʧ}
    # Elsewhere these pairs are two sounds, as in Turkish "gitse".
    it: {ts: ʦ, dz: ʣ, ss: S}
    bg cs de el he hu lv pl ro ru sk sl uk: {ts: ʦ, dz: ʣ}
    # Kokoro says espeak-ng's German "eu" as "or", and swallows its tapped r.
    de: {"ɔ[øʏ]": Y, ɑ: a, "ɾ(?=[ˈˌ]?[aeiouyøœɛɪɔʊʏəɑɜ])": r}
    # In these languages a near sound from the list below would merge two words.
    ar: {"\u032a": ˤ}
    bg: {"l(?=[ˈˌ]?[aɐəou])": lʲ}
    gu kn kok ml mr ta te: {ɭ: ɽ}
    kk: {ɵ: ø}
    nb: {ʉ: ɨ}
    nl: {ɵ: œ}
    pa: {ɭ: ʎ}
    # Its tones take the marks that Kokoro has learned for Mandarin's.
    vi: {"t\u032a": t, "t(?![\u0361\u034f]?[ʃs])": tʰ, ɗ: d, ˨: ↘, ˥: ↗, ˩: ↓, ˀ: ʔ}
    zh: {tɕ: ʨ, ts: ʦ, ʈʂ: ꭧ, "[ɻɹ]\u0329": ɨ}
    ja: {tɕ: ʨ, dʑ: ʥ, ts: ʦ, "(?<=[szʲɕʑɲç])ɯ": ɨ}
    en-gb: {eə: ɛː, iə: ɪə}
    en-us: {ɜːɹ?: ɜɹ, ɪə: iə, ː: ""}
    en:
      "ʔˌ?n\u0329": tn
      "n\u0329": ᵊn
      əl(?![ˈˌaeiouæɑɐɔəɛɜɪʊʌɚᵻ]): ᵊl
      e(?!ɪ): A
      o(?!ʊ): ɔ
      ɚɹ?: əɹ
      ɐ: ə
      r: ɹ
      "[xç]": k
      ɬ: l
      ɾ: T
      ʔ: t
      ʲ(?=[oə]): j
      "[ʲ\u0303]": ""

# For a sound that a table lacks, the first of these that it has. They are variants that seldom tell words apart:
# a sound that does is better off in a free slot.
near:
  ɫ: [l]
  ɭ: [l]
  ʏ: [y]
  ɦ: [h]
  ɱ: [m]
  ʀ: [ʁ, r]
  ʁ: [ʀ, r]
  ɹ: [r]
  ɾ: [r]
  ʋ: [v]
  ɡ: [g]
  g: [ɡ]
  ɟ: [ɡ, g]
  ʝ: [j]
  ʑ: [ʝ]
  ʐ: [ʒ]
  β: [b]
  ɐ: [ə, a]
  ɘ: [ə]
  ɵ: [ə, o]
  ɚ: [əɹ, ər]
  ɝ: [ɜɹ]
  ᵻ: [ɪ]
  ʉ: [u]
  ʍ: [w]
  ʱ: [ʰ, h]
  ʰ: [h]
  ʲ: [j]
  ʷ: [w]
  ˑ: [ː, ""]
  ˌ: [""]
  "\u032a": [""]  # dental
  "\u0329": [""]  # syllabic
  "\u032f": [""]  # not syllabic
  «: [“, '"']
  »: [”, '"']
  “: ['"']
  ”: ['"']
  …: [.]
  —: [","]
  ¿: [""]
  ¡: [""]
