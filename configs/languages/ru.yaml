# Russian. A year or a day takes its case from the words around it; other numbers stay in the nominative.
numbers:
  nominative: spellout-ordinal-masculine
  genitive: spellout-ordinal-masculine-genitive
  prepositional: spellout-ordinal-masculine-locative
  dative: spellout-ordinal-masculine-dative
  instrumental: spellout-ordinal-masculine-ablative
  day: spellout-ordinal-neuter
  year: spellout-numbering
  part: spellout-ordinal-feminine
  parts: spellout-ordinal-plural-genitive

# Stress and ё come from the accentor. Given those, the spelling is regular, so these rules replace espeak-ng, which
# loses the soft sign. The patterns run in order on a clause in lower case. A table maps each letter of the match.
accentor: silero-stress
# With little context, the accentor takes these for their much rarer twins with ё.
stresses: [
  ле́нь, ле́ни, не́бо, не́бу, па́хнет, па́хнешь, короле́ва, короле́вы, короле́ве, короле́ву, короле́вой, бе́рег, ме́л,
  запре́т, запре́те, паде́ж, по́греб, черте́, отсе́к, ба́бье, сему́, заме́тен, спле́тен,
]
unstressed: [а, и, но, не, ни, на, за, по, под, над, от, об, о, у, до, из, без, для, про, при, со, во, ко, же, бы, ли, из-за, из-под]
alphabet: абвгдеёжзийклмнопрстуфхцчшщъыьэюя
sounds:
  - ['ё\u0301?', "ё\u0301"]
  - ['\u0301(?=[^ -]*\u0301)', ""]
  - ['(?<=\bпо)\u0301(?=-)', ""]
  # Spellings that are older than the sounds.
  - ['(?<=[ео]\u0301?)(?<!(?:мно|стро|доро|до\u0301ро|убо|поло|отло|\bо|\bло|\bле|ие|\bэ|\bто\u0301)\u0301?)г(?=о\u0301?(?:ся)?\b)', в]
  - ['(?<=\bсе)г(?=о\u0301?дн)', в]
  - ['(?<=\b(?:ни)?)ч(?=то\u0301?(?:бы?)?\b)|(?<=коне\u0301|ску\u0301|наро\u0301)ч(?=но\b)', ш]
  - ['ть?ся\b', ца]
  - ['(?<=с)т(?=н|ск)|(?<=сча\u0301?с)т|(?<=з)д(?=н)|(?<=со\u0301)л(?=нц)|(?<=р)д(?=ц)|(?<=чу\u0301?|здра\u0301?)в(?=ств)|[тд](?=[цч])', ""]
  - ['[сзж]ч', щ]
  - ['г(?=[кч])', х]
  - ['[сз](?=ш)', ш]
  - ['[сз](?=ж)', ж]
  - ['[тд]с(?=[кт])', цс]
  - ['-', " "]
  # Voicing. A preposition leans on the next word, so its last consonant is not final.
  - ['[бвгджз]+(?=ь?\b)(?<!\b(?:в|из|под|над|об|без|че\u0301?рез|пе\u0301?ред))', &voiceless {б: п, в: ф, г: к, д: т, ж: ш, з: с}]
  - ['[бвгджз]+(?=ь? ?[пфктшсхцчщ])', *voiceless]
  - ['[пфктшс]+(?=ь?[бгджз])|\b[ск](?= [бгджз])', {п: б, ф: в, к: г, т: д, ш: ж, с: з}]
  # Soft consonants, and the j of е, ё, ю and я.
  - ['(?<=^|[ аеёиоуыэюяьъ\u0301])(?=[еёюя])|(?<=ь)(?=[ио])', й]
  - ['(?<=[бвгдзклмнпрстфх])(?=[еёиюяь])', ʲ]
  - ['(?<=[жшц])[ие]', {и: ы, е: э}]
  - ['[ьъ]', ""]
  # Vowels: under the stress, at the end of a word, just before the stress, and elsewhere.
  - ['(.)\u0301', 'ˈ\1']
  - ['(?<=ˈ).', {а: a, я: a, о: o, ё: o, е: e, э: ɛ, и: i, ы: ɨ}]
  - ['(?<=[жшц])э', ɨ]
  - ['я(?=(?:м|х|т|мʲи)?\b)|(?<=[чщ])а\b', ə]
  - ['\bи', i]
  - ['(?<=[чщ])а|[еияэ]', ɪ]
  - ['\b[ао]|[ао](?=[^aoeɛiɨɪəаоуыю ]*ˈ|[ао])|(?<=(?:^| )[^ aoeɛiɨɪəаоуыю]*)[ао](?=[^ aoeɛiɨɪəаоуыю]*(?: |$))', a]
  - ['ц', ts]
  - ['ч', tʃ]
  - ['.', {
      а: ə, о: ə, у: u, ю: u, ы: ɨ, б: b, в: v, г: ɡ, д: d, ж: ʒ, з: z, й: j, к: k, л: l, м: m, н: n, п: p, р: r, с: s,
      т: t, ф: f, х: x, ш: ʃ, щ: ɕ, "'": "",
    }]
  # Kokoro speaks a ʲ that no vowel follows as a vowel of its own. After the vowel before it, it is heard as softness.
  - ['(?<=[aeiouɪəɛɨ])([^aeiouɪəɛɨˈʲ ]+)ʲ(?![ˈaeiouɪəɛɨj])', 'ʲ\1']
# For the acronyms that espeak-ng reads.
after_g2p:
  - ['[yɭɑʌɵʉ]', {y: ɨ, ɭ: l, ɑ: a, ʌ: a, ɵ: o, ʉ: u}]

tables:
  # These stand before another word, so their full stop never ends a sentence.
  titles: {
    т. е.: то есть, т.е.: то есть, т. к.: так как, т.к.: так как, т. н.: так называемый, ул.: улица,
    проф.: профессор, акад.: академик, св.: святой, ок.: около, напр.: например, англ.: по-английски, нем.: по-немецки,
    лат.: по-латыни, в т. ч.: в том числе,
  }
  # These may end a sentence too.
  abbreviations: {
    т. д.: так далее, т.д.: так далее, т. п.: тому подобное, т.п.: тому подобное, др.: другие, до н. э.: до нашей эры,
    до н.э.: до нашей эры, н. э.: нашей эры, н.э.: нашей эры, чел.: человек,
  }
  month_names: {
    января: "", февраля: "", марта: "", апреля: "", мая: "", июня: "", июля: "", августа: "", сентября: "", октября: "",
    ноября: "", декабря: "",
  }
  part: {"10000": десятитысячная, "100000": стотысячная, "1000000": миллионная}
  parts: {"10000": десятитысячных, "100000": стотысячных, "1000000": миллионных}
  wholes: {one: целая, few: целых, many: целых}

rules:
  # Speech corpora mark the stress with a plus before its vowel.
  - {when: '\+', match: '(?<![\d\p{Latin}+])\+([аеёиоуыэюяАЕЁИОУЫЭЮЯ])', say: "{1}\u0301"}
  - {when: '\.\D', match: '(?<![\w.])(%{titles}) ?(?=[\w«])', say: '{1|titles} '}
  - {when: &closing '(?:[дпэ]|др|чел)\.', match: '(?<![\w.])(%{abbreviations})(?=$| \p{Lu})', say: '{1|abbreviations}.'}
  - {when: *closing, match: '(?<![\w.])(%{abbreviations})', say: '{1|abbreviations}'}
  - {when: '№', match: '№ ?', say: 'номер '}

  # The full stop of a short "year" or "century" may end the sentence too.
  - {when: &short '[\dIVXх] ?(?:гг?|вв?)\.', match: '(?<=[\dIVXх] ?(?:гг?|в)\.)(?=$| \p{Lu}\p{Ll}* \p{Ll})', say: '.'}
  - {when: *short, match: '(?<=\b[вВ]о? \d{3,4}) ?г\.', say: ' году'}
  - {when: *short, match: '(?<=\d{3}) ?г\.', say: ' года'}
  - {when: *short, match: '(?<=[\dх]) ?гг\.', say: ' годах'}
  - {when: *short, match: '(?<=\b[вВ]о? [IVX]{1,5}) ?в\.', say: ' веке'}
  - {when: *short, match: '(?<=[IVX]) ?в\.', say: ' века'}
  - {when: '[IVX] (?:век|стол|тыс)', match: '\b(%{roman})(?=(?:[—–-]| и )[IVX]+ век| (?:век|столети|тысячелети))', say: '{1|roman}'}
  - when: &dated '\d (?:год|век|стол|тысячел)'
    match: '(?<=\b(?:[кК]|[пП]о) )(\d{1,4})(?= (?:году|веку))'
    say: '{1|dative}'
  - {when: *dated, match: '(?<![\d.,])(\d{1,4})(?= (?:году|веке|столетии|тысячелетии|годах|веках)|(?:[—–-]| и )\d{1,4} (?:годах|веках))', say: '{1|prepositional}'}
  - {when: *dated, match: '(?<![\d.,])(\d{3,4}(?= года| годов|(?:[—–-]| и )\d{3,4} годов)|\d\d?(?= века| столетия))', say: '{1|genitive}'}
  - {when: *dated, match: '(?<![\d.,])(\d{1,4})(?= (?:годом|веком|годами)|(?:[—–-]| и )\d{1,4} годами)', say: '{1|instrumental}'}
  - {when: *dated, match: '(?<![\d.,])(\d{3,4}(?= год\b| годы\b|[—–-]\d{3,4} годы)|\d\d?(?= век\b))', say: '{1|nominative}'}
  # Four digits that count nothing are a year.
  - {when: &year '(?:1[5-9]|20)\d\d', match: '(?<=\b[вВ] )(1[5-9]\d\d|20\d\d)(?=$|[);]|[.,](?!\d))', say: '{1|prepositional}'}
  - {when: *year, match: '(?<=\b(?:[сС]|[дД]о|[оО]т|%{month_names}) )(1[5-9]\d\d|20\d\d)(?=$|[);]|[.,](?!\d)| по | до )', say: '{1|genitive}'}
  - {when: *year, match: '(?<=^|[ (—–])(1[5-9]\d\d|20\d\d)(?=$|[);—–]|[.,](?!\d))', say: '{1|nominative}'}
  - {when: &day '\d [яфмаисонд]', match: '(?<=\b(?:[нН]а|[пП]о) )(\d\d?)(?= (?:%{month_names})\b)', say: '{1|int|day}'}
  - {when: *day, match: '(?<![\d.,])(\d\d?)(?= (?:%{month_names})\b)', say: '{1|int|genitive}'}
  - {when: '[IVX]', match: '(?<=\p{Cyrillic}{2}[^ая\W] )(?<=\p{Lu}\p{Ll}+ )(?=[IVX])(%{roman})\b', say: '{1|roman|nominative}'}
  # After 2, only a feminine noun ends in -ы or -и. After 1, the ending shows the gender and the accusative.
  - {when: '2 ', match: '(?<![\d.,:/-])((?:\d?[02-9])?2)(?= \p{Ll}{2,}[ая]\b)(?! (?:января|февраля|марта|апреля|мая|июня|июля|августа|сентября|октября|ноября|декабря))', say: '{1|masculine}'}
  - {when: &counted '[12] ', match: '(?<![\d.,:/-])((?:\d*[02-9])?2)(?= \p{Ll}{2,}[ыи]\b)(?! (?:или|почти|пути|при|раз))', say: '{1|feminine}'}
  - {when: *counted, match: '(?<![\d.,:/-])1(?= \p{Ll}{3,}(?<!м)[ая]\b)(?! (?:года|века|класса|числа|ранга))', say: одна}
  - {when: *counted, match: '(?<![\d.,:/-])1(?= \p{Ll}{3,}(?<!ом|ем)у\b)(?! (?:году|веку|классу))', say: одну}
  - {when: *counted, match: '(?<![\d.,:/-])1(?= \p{Ll}{2,}(?<!ог|ег)(?:о|ие)\b)', say: одно}

reading:
  noun_genders: ru
  agreeing: {feminine: feminine, neuter: neuter}
  respell:
    - {match: '^одна тысяча (?=.*(?:ый|ой|ий|ого|его|ом|ем|ому|ым|ые|ых|ая|ое)$)', say: 'тысяча '}
  words: {range: —, plus: плюс, per: на, dot: точка, at: собака, slash: слэш, dash: дефис,
    less: меньше, greater: больше, at_most: не больше, at_least: не меньше, squared: в квадрате, cubed: в кубе, power: в степени}
  ordinals: [
    ordinal-masculine, ordinal-masculine-genitive, ordinal-masculine-locative, ordinal-feminine, ordinal-plural,
    ordinal-plural-genitive,
  ]
  decimal:
    one: '{whole|feminine} {whole|plural|wholes} {decimals|int|feminine} {decimals|power|part}'
    other: '{whole|feminine} {whole|plural|wholes} {decimals|int|feminine} {decimals|power|parts}'
  date: '{day|day} {month|month} {year|genitive} года'
  time: {"00": '{hour|hours}', other: '{hour|hours} {minute|minutes}'}
  fraction: {one: '{top|feminine} {bottom|part}', other: '{top|feminine} {bottom|parts}'}
  mixed_fraction: {1/2: '{whole|cardinal} с половиной', other: '{whole|cardinal} и {fraction}'}
  symbols: {
    м: length-meter, г: mass-gram, л: volume-liter, т: tonne, ч: duration-hour, руб.: RUB, руб: RUB, долл.: USD, км/ч: kilometer-per-hour,
    м²: square-meter, км²: square-kilometer,
  }
  names: {USD: {one: доллар, few: доллара, many: долларов, other: доллара}}
  genders: {feminine: [duration-minute, duration-second, tonne, length-mile, INR, RUB cents]}
  cents: {
    RUB: {one: копейка, few: копейки, many: копеек, other: копейки},
    USD: &cent {one: цент, few: цента, many: центов, other: цента}, EUR: *cent,
  }

templates: {
  нп5: '{1}', нп3: '{1}', нп4: '{1}', iw: '{1}', не переведено: '{1}', не переведено 5: '{1}', нет аи: '', нет аи 2: '{1}',
  уточнить: '', кто: '', когда: '', переход: '', число: '{1} {2?}', num: '{1} {2?}', s: '{1}', ударение: "\u0301", дробь: '{1}/{2}',
  comment: '{1}', датарождения: '{1}.{2}.{3}', датасмерти: '{1}.{2}.{3}', флаг: '',
}
end_sections: [Примечания, Литература, Ссылки, См. также, Источники]
