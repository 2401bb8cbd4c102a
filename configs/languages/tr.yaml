# Turkish.
lowercase: {İ: i, I: ı}
letters: {î: i, Î: İ}
split_hyphens: true
numbers: {clock: spellout-numbering}

tables:
  # These stand before a name or a number, so their full stop never ends a sentence.
  titles: {
    Dr.: doktor, Prof.: profesör, Doç.: doçent, Yrd.: yardımcı, Ord.: ordinaryüs, Av.: avukat, Op.: operatör,
    Uzm.: uzman, Müh.: mühendis, Sn.: sayın, Hz.: hazreti, Gen.: general, Org.: orgeneral, Korg.: korgeneral,
    Tümg.: tümgeneral, Tuğg.: tuğgeneral, Alb.: albay, Yb.: yarbay, Bnb.: binbaşı, Yzb.: yüzbaşı, Tğm.: teğmen,
    St.: sen, Mr.: mistır, Mrs.: misis, bkz.: bakınız, Bkz.: bakınız, örn.: örneğin, Örn.: örneğin, ör.: örneğin,
    No.: numara, no.: numara, yak.: yaklaşık, çev.: çeviren, İng.: İngilizce, Fr.: Fransızca, Alm.: Almanca,
    Lat.: Latince, Yun.: Yunanca, T.C.: Türkiye Cumhuriyeti, A.B.D.: ABD,
    M.Ö.: milattan önce, M. Ö.: milattan önce, M.Ö: milattan önce, MÖ.: milattan önce, MÖ: milattan önce,
    İ.Ö.: İsa'dan önce, M.S.: milattan sonra, M. S.: milattan sonra, M.S: milattan sonra, İ.S.: İsa'dan sonra,
  }
  # These may end a sentence too.
  abbreviations: {
    vb.: ve benzeri, v.b.: ve benzeri, vs.: vesaire, v.s.: vesaire, vd.: ve diğerleri, yy.: yüzyıl, Cad.: caddesi,
    Sok.: sokağı, Mah.: mahallesi, Ltd.: limitet, Şti.: şirketi, A.Ş.: anonim şirketi, Jr.: cunyır,
  }
  bare: {vb: ve benzeri, yy: yüzyıl, km: kilometre, km²: kilometrekare, kg: kilogram, cm: santimetre, TL: lira}
  letter_names: {
    A: a, B: be, C: ce, Ç: çe, D: de, E: e, F: fe, G: ge, Ğ: yumuşak ge, H: he, I: ı, İ: i, J: je, K: ke, L: le, M: me,
    N: ne, O: o, Ö: ö, P: pe, Q: kü, R: re, S: se, Ş: şe, T: te, U: u, Ü: ü, V: ve, W: ve, X: iks, Y: ye, Z: ze,
  }
  # Those that the rule for capitals would read as a word, or by the wrong names.
  acronyms: {
    AB: a be, AKP: a ka pe, PKK: pe ka ka, THY: te he ye, NBA: en bi ey, BBC: bi bi si, CNN: si en en, FBI: ef bi ay,
    CIA: si ay ey, KDV: katma değer vergisi, AİHM: a i he me, SGK: se ge ka, KKTC: ka ka te ce, TSK: te se ka,
  }
  # After a number and a full stop, these begin a new sentence, and before a number, these make it a value.
  openers: {
    Bu: "", Bunu: "", Bunun: "", Şu: "", O: "", Onu: "", Ben: "", Sen: "", Biz: "", Siz: "", Onlar: "", Sonra: "", Ama: "",
    Ancak: "", Fakat: "", Çünkü: "", Yani: "", Şimdi: "", Bugün: "", Dün: "", Yarın: "", Ayrıca: "", Daha: "", Her: "",
    Ve: "", Ne: "", Peki: "", Böylece: "", Ardından: "", Hiç: "", Evet: "", Hayır: "",
  }
  values: {yaş: "", sayı: "", sonuç: "", sonuc: "", skor: "", puan: "", numara: "", toplam: "", cevap: "", cevab: "", fiyat: "", not: ""}
  life: {d: doğumu, ö: ölümü}
  clock: {"0": sıfır sıfır}

rules:
  - when: &abbreviation '\.(?:.|(?<=[bsdyiŞ]\.))|MÖ|M\.[ÖS]'
    match: '\m(%{titles})(?:(?<=\.) ?|\b ?)(?=[^'' ])'
    say: '{1|titles} '
  - {when: 'MS \d', match: '\bMS(?= \d)', say: milattan sonra}
  - {when: *abbreviation, match: '\m(%{abbreviations})(?=$| \p{Lu})(?<!vs\.(?= \p{Lu}))', say: '{1|abbreviations}.'}
  - {when: *abbreviation, match: '\m(%{abbreviations})''?(\p{Ll}*)', say: '{1|abbreviations}‿{2}'}
  - {when: '[dö]\. ?\w', match: '(?<=[(;,–-] ?)([dö])\. ?(?=\d|\p{Lu}\p{Ll}+,? \d|yaklaşık|milattan)', say: '{1|life} '}
  - {when: nokta com, match: '(?<=\bnokta )com\b', say: kom}
  - {when: '&', match: ' ?& ?', say: ' ve '}
  - {when: 'No: ?\d', match: '(?<=No: ?\d{1,5})/(?=\d)', say: ' bölü '}

  # II. Mehmet, XIX. yüzyıl, I. ve II. Dünya Savaşı. A lone C or L is an initial.
  - when: &roman '[IVX](?:\.|''[ıiuü]?nc)'
    match: '\b(?![CL]\.)(%{roman})(?:\.(?:(?=[,-])|(?= \S)|(?=\p{Lu}\p{Ll}))|''[ıiuü]?nc[ıiuü]\b)( ?)(?:(?<= )|(?=[,-]))'
    say: '{1|roman|ordinal}{2}'
  - {when: *roman, match: '\b(?![CL]\.)(%{roman})\.(?=\p{Lu}\p{Ll})', say: '{1|roman|ordinal} '}

  # Capitals are spelled where Turkish has no such word: with no vowel, or as in ABD, DNA and TRT.
  - {when: &capitals '[A-ZÇĞİÖŞÜ]{2}', match: '\m(%{acronyms})\M(?:''(\p{L}+))?', say: '{1|acronyms}‿{2|lower}'}
  - when: *capitals
    match: '\m(?!(?:[IVXL]+|TL|[KMGT][BW])\M)([B-DF-HJ-NP-TV-ZÇĞŞ]{2,6}|[B-DF-HJ-NP-TV-ZÇĞŞ]{2}[AEIİOÖUÜ]|[AEİOÖUÜ](?![LNRSŞ][ÇFKPTZ])[B-DF-HJ-NP-TV-ZÇĞŞ]{2,3})\M(?:''(\p{L}+))?'
    say: '{1|spelled}‿{2|lower}'

  - when: '\d{3}[ -]\d\d[ -]\d\d'
    match: '(?<![\d.,])(0 ?\d{3})[ -](\d{3})[ -](\d\d)[ -](\d\d)\b'
    say: '{1|digits} {2|digits} {3|digits} {4|digits}'
  # Turkish writes decimals with a comma, so 14.30 is a time unless a unit or a multiplier follows.
  - when: '\d\.\d\d\b'
    match: '(?<![\d.,:%₺$€]|% )([01]?\d|2[0-4])\.(?=[0-5]\d(?![\d%]|[.,:]\d| ?(?:[kcm]?m|k?g|[°₺$€]|TL|milyon|milyar)\b))'
    say: '{1}:'
  - {when: '\d\.?''?[a-zıü]', match: '(?<=\d ?(?:km|[cm]?m|kg|gr|TL))\.(?=''|\p{Ll}| \p{Ll})', say: ''}
  - {when: '[kcvy][mgby]\b|km²|TL', match: '(?<!(?:\d|bin|milyon|milyar) ?|/)\m(%{bare})(?![\w/])(?:''(\p{Ll}+))?', say: '{1|bare}‿{2}'}

  - {when: '\d''?[ıiuü]?nc', match: '(?<![\d.,])(\d+)''?[ıiuü]?nc[ıiuü](\p{Ll}*)', say: '{1|ordinal}{2}'}
  # Sentences end in verbs, so a short number with a full stop is an ordinal. A score or a year may end one.
  - {when: &ordinal '\d\.\D', match: '(?<![\d.,])(\d+)\.''?(?=\p{Ll})(s[ıiuü]\p{Ll}*|l[ıiuü][kğ]\p{Ll}*|[yd][ıiuü]\p{Ll}{0,2}\b)', say: '{1|ordinal}‿{2}'}
  - {when: *ordinal, match: '(?<![\d.,])(\d{1,3})\.?[-–](\d{1,3})\. (?=\p{Ll})', say: '{1|ordinal} ile {2|ordinal} '}
  - {when: *ordinal, match: '(?<![\d.,:/])(\d+)\.(?: ?(?=\p{Ll}))', say: '{1|ordinal} '}
  - {when: *ordinal, match: '(?<![\d.,:%/]|\d ?[-–] ?|\b(?i:%{values})(?:s?[ıiuü]|[ıiuü]?[mn](?:[ıiuü]z)?)? )(\d{1,3})\.(?! %{openers}\b)(?: ?(?=\p{Lu}))', say: '{1|ordinal} '}
  # A range is "from … to" only before "between".
  - {when: '\d[-–]\d.{0,30} aras', match: '(?<=\d)[-–](?=[\d:.]{1,12}(?: \p{Ll}+)? aras)', say: ' ile '}

# A suffix was written for the abbreviation's sound (kg'ye); these fit it to the full word (kilograma).
joins:
  - {match: 'yarım‿(?=s)', say: yarı‿}
  - {match: 'dört‿[yns]?(?=[aeıiuü])', say: dörd‿}
  - {match: '(buçu|çeyre)k‿[yns]?(?=[aeıiuü])', say: '{1}ğ‿'}
  - {match: '(?<=[^aeıioöuü]‿)[yns](?=[aeıiuü]|[dl])', say: ''}
  - {match: '(?<=[aeıioöuü]‿)(?=[ıiuü]n\b)', say: n}
  - {match: '(?<=[aeıioöuü]‿)(?=[aeıiuü])', say: y}
  - {match: '(?<=[fstkçşhp]‿)d', say: t}
  - {match: '(?<=[^fstkçşhp]‿)t', say: d}
  - {match: '(?<=‿\w*)(?<=[aıou][^aeıioöuü]*)(?<!saat‿\p{Ll}?|k)e', say: a}
  - {match: '(?<=‿\w*)(?<=[eiöü][^aeıioöuü]*)a', say: e}
  - {match: '(?<=‿\w*)(?<=[aı][^aeıioöuü]*)(?<!saat‿\p{Ll}?|k)[iuü]', say: ı}
  - {match: '(?<=‿\w*)(?<=[ei][^aeıioöuü]*)[ıuü]', say: i}
  - {match: '(?<=‿\w*)(?<=[ou][^aeıioöuü]*)(?<!k)[ıiü]', say: u}
  - {match: '(?<=‿\w*)(?<=[öü][^aeıioöuü]*)(?<!k)[ıiu]', say: ü}

reading:
  suffixes: true
  ordinal_dot: true
  words: {range: "", plus: artı, per: bölü, dot: nokta, at: et, slash: bölü, dash: tire, underscore: alt tire, equals: eşittir, www: ve ve ve,
    less: küçüktür, greater: büyüktür, at_most: en fazla, at_least: en az, squared: kare, cubed: küp, power: üssü}
  time: {"00": '{hour|cardinal}', other: '{hour|clock} {minute|padded}'}
  fraction: {1/2: yarım, 24/7: yirmi dört yedi, 7/24: yedi yirmi dört, other: '{bottom|cardinal}‿de {top|cardinal}'}
  mixed_fraction: {1/2: '{whole|cardinal} buçuk', other: '{whole|cardinal} tam {fraction}'}
  symbols: {
    TL: TRY, mt: length-meter, gr: mass-gram, lt: volume-liter, sn: duration-second, dk: duration-minute,
    sa: duration-hour, km/sa: kilometer-per-hour, km/s: kilometer-per-hour, m/sn: meter-per-second, mi: "",
  }
  names: {
    TRY: lira, USD: dolar, EUR: avro, GBP: sterlin, celsius: derece, square-kilometer: kilometrekare,
    square-meter: metrekare, kilometer-per-hour: kilometre bölü saat, meter-per-second: metre bölü saniye,
  }
  cents: {TRY: kuruş, USD: sent, EUR: sent}

templates: {
  dönüştür: '{measure}', dil: '{2}', kaynak belirt: '', kaynak gerekli: '', olgu: '', kim: '', ne zaman: '',
  ölü bağlantı: '', web kaynağı: '', kitap kaynağı: '', haber kaynağı: '', dergi kaynağı: '', bayraksimge: '',
  not: '', küçük: '{1}', alm: 'Almanca {1}', ing: 'İngilizce {1}', i̇ng: 'İngilizce {1}', fr: 'Fransızca {1}',
  lat: 'Latince {1}', doğum tarihi: '{3}.{2}.{1}', ölüm tarihi: '{3}.{2}.{1}', doğum tarihi ve yaşı: '{3}.{2}.{1}',
}
end_sections: [Kaynakça, Kaynaklar, Dış bağlantılar, Ayrıca bakınız, Notlar, Dipnotlar, Konuyla ilgili yayınlar]
