# German. An ordinal takes its ending from the word before it: der dritte, am dritten, ihr drittes.
numbers:
  weak: spellout-ordinal
  oblique: spellout-ordinal-n
  strong: spellout-ordinal-r
  counting: spellout-cardinal-neuter
  part: spellout-ordinal

tables:
  # These stand before another word, so their full stop never ends a sentence.
  titles: {
    z. B.: zum Beispiel, z.B.: zum Beispiel, d. h.: das heißt, d.h.: das heißt, u. a.: unter anderem, u.a.: unter anderem,
    bzw.: beziehungsweise, ca.: circa, Ca.: circa, Dr.: Doktor, Prof.: Professor, St.: Sankt, Nr.: Nummer, vgl.: vergleiche,
    sog.: sogenannt, ggf.: gegebenenfalls, evtl.: eventuell, inkl.: inklusive, geb.: geboren, gest.: gestorben,
    z. T.: zum Teil, v. a.: vor allem, Abs.: Absatz, Bd.: Band, Hrsg.: Herausgeber, engl.: englisch, lat.: lateinisch,
    zzgl.: zuzüglich, abzgl.: abzüglich, bzgl.: bezüglich, lt.: laut, gem.: gemäß, einschl.: einschließlich, exkl.: exklusive,
    max.: maximal, mind.: mindestens, bspw.: beispielsweise, insb.: insbesondere, i. d. R.: in der Regel, u. U.: unter Umständen,
    Hr.: Herr, ggü.: gegenüber, zzt.: zurzeit,
  }
  # These may end a sentence too.
  abbreviations: {
    usw.: und so weiter, etc.: et cetera, v. Chr.: vor Christus, n. Chr.: nach Christus, Jh.: Jahrhundert,
    e. V.: e V, ü. NHN: über Normalhöhennull, ü. NN: über Normalnull, Str.: Straße,
    MwSt.: Mehrwertsteuer, o. Ä.: oder Ähnliches, u. v. m.: und vieles mehr, tägl.: täglich,
  }
  months: {
    Jan: Januar, Feb: Februar, Mär: März, Apr: April, Jun: Juni, Jul: Juli, Aug: August, Sep: September, Sept: September,
    Okt: Oktober, Nov: November, Dez: Dezember,
  }
  # The numbers that lose a letter or gain one as a part of the whole are spelled by CLDR; "-l" makes the part.
  part: {"0": nullte, "1": einte}
  weekdays: {Mo: Montag, Di: Dienstag, Mi: Mittwoch, Do: Donnerstag, Fr: Freitag, Sa: Samstag, So: Sonntag}
  # These stand before a number.
  counters: {Art.: Artikel, S.: Seite, Kap.: Kapitel, Abb.: Abbildung, Tab.: Tabelle, Tel.: Telefon, Ziff.: Ziffer}
  # Nouns have capitals too, so only these show that a new sentence begins.
  openers: {Der: "", Die: "", Das: "", Dies: "", Diese: "", Er: "", Es: "", Sie: "", Wir: "", Ich: "", In: "", Im: "", Ein: "", Eine: ""}

rules:
  - {when: '1 Uhr', match: '(?<![\d.,:])1(?= Uhr\b)', say: ein}
  - {when: '\. ?\d', match: '(?<![\w.])(%{counters}) ?(?=\d)', say: '{1|counters} '}
  - {when: '\d ?ff?\.', match: '(?<=\d) ?ff?\.(?:(?=$| %{openers}\b)(?<=(\.)))?', say: ' folgende{1}'}
  - {when: '[-–][MDFS]', match: '\b(%{weekdays})\.? ?[-–] ?(%{weekdays})\b(?:\.(?!$))?', say: '{1|weekdays} bis {2|weekdays}'}
  - {when: '\d ?[MBST]', match: '(?<=\d ?(?:Mio|Mrd|Bio))\.(?= \p{Lu})(?! %{openers}\b)', say: ''}
  - {when: '\d:\d\b', match: '(?<![\d:])(\d{1,3}):(\d)(?![\w:]|[.,]\d)', say: '{1|cardinal} zu {2|cardinal}'}
  - when: '\d\.\d\d?\.'
    match: '(?<=\b(?i:[av]o?m|zum|bis|ab|seit|de[mn]) )(0?[1-9]|[12]\d|3[01])\.(0?[1-9]|1[0-2])\.(?! ?\d)(?:(?=$| %{openers}\b)(?<=(\.)))?'
    say: '{1|int|oblique} {2|int|oblique}{3}'
  - {when: &stop '\.\D', match: '(?<![\w.])(%{titles}) ?(?=\w)', say: '{1|titles} '}
  - {when: '\w\.', match: '(?<![\w.])(%{abbreviations})(?<=\.)(?=$| (?:D(?:er|ie|as|ies\w*)|E[rs]|Sie|I[mn]|Ein\w*)\b)', say: '{1|abbreviations}.'}
  - {when: '\w\.', match: '(?<![\w.])(%{abbreviations})(?!\w)', say: '{1|abbreviations}'}
  - {when: &ordinal '\d\.\D', match: '(?i)(?<=\d\. )(%{months})\.', say: '{1|title|months}'}
  - when: *ordinal
    match: '(?<=\b(?i:[aiv]o?m|zu[mr]|beim|de[mns]|[ms]?eine[mnrs]|ihre[mnrs]|(?:in|an|auf|bei|mit|nach|seit|von|zu|aus|vor|während) der|bis|ab|seit) (?:\d{1,3}\.(?: und| bis| oder|,) |\d{1,3}\.[/–-])?)(\d{1,3})\.(?=[ /–-])'
    say: '{1|oblique}'
  - {when: *ordinal, match: '(?<=(?:ten|ten und|ten bis|ten oder)[ /–-])(\d{1,3})\.(?= (?:Jahrh|Jahrt))', say: '{1|oblique}'}
  - {when: *ordinal, match: '(?<=\b(?i:der|die|das|ins|[ms]?eine|ihre|jede[rs]?) )(\d{1,3})\.(?= )', say: '{1|weak}'}
  - {when: *ordinal, match: '(?<=^|\b(?i:[ms]?ein|ihr|als) )(\d{1,3})\.(?= \w)', say: '{1|strong}'}
  - {when: *ordinal, match: '(?<![\d.,])(\d{1,2})\.(?= (?:Jahrhundert|Jahrtausend))', say: '{1|oblique}'}
  - {when: '^\d+\.$', match: '^(\d+)\.$', say: '{1|strong}'}
  - {when: '[IVX]\.', match: '(?<=\p{Lu}\p{Ll}{2,} )(?=[IVX])(%{roman})\.(?= |,)', say: 'der {1|roman|weak}'}
  - {when: '\d{2}er', match: '(?<![\d.,])(\d{2,4})er(n?)\b', say: '{1|year}er{2}'}
  - {when: '§', match: '§§? ?', say: 'Paragraf '}
  - {when: '[*†] ', match: '(?<=\()\* ', say: 'geboren '}
  - {when: '[*†] ', match: '† ', say: 'gestorben '}

reading:
  noun_genders: de
  agreeing: {masculine: counting, feminine: feminine, neuter: counting}
  # espeak-ng stresses the parts of a long number rightly only when they stand apart.
  word_break: ' '
  words: {range: bis, plus: plus, per: pro, dot: Punkt, at: ät, slash: Schrägstrich, dash: Bindestrich, underscore: Unterstrich,
    less: kleiner als, greater: größer als, at_most: höchstens, at_least: mindestens, squared: Quadrat, cubed: hoch drei, power: hoch}
  ordinals: [ordinal, ordinal-n, ordinal-r, ordinal-s, ordinal-m]
  decimal: '{whole|cardinal} Komma {decimals|digits}'
  date: '{day|strong} {month|month} {year|year}'
  time: {"00": '{hour|masculine} Uhr', other: '{hour|masculine} Uhr {minute|int|cardinal}'}
  time_with_seconds: '{hour|masculine} Uhr {minute|minutes} {second|seconds}'
  time_marks: [Uhr]
  fraction: {1/2: ein halb, /2: '{top|counting} halbe', other: '{top|counting} {bottom|part}l'}
  mixed_fraction: '{whole|counting} {fraction}'
  symbols: {s: duration-second, t: tonne, V: volt, W: power-watt, Std.: duration-hour, Min.: duration-minute, DM: DEM}
  names: {USD: Dollar, GBP: Pfund, DEM: Mark}
  genders: {feminine: [duration-hour, duration-minute, duration-second, tonne, kilowatt-hour, length-mile, DEM, Million, Milliarde, Billion]}
  cents: {EUR: Cent, USD: Cent, GBP: {one: Penny, other: Pence}}

templates: {
  '"': '“{1}”', höhe: '{1} m', nowrap: '{1}', anker: '', polytonisch: '{1}', ens: 'englisch {1}', las: 'lateinisch {1}',
  frs: 'französisch {1}', bruch: '{1}/{2}', zitat-inline: '“{1}”', kapitälchen: '{1}', §: '§ {1}', nnbsp: ' ', fn: '',
}
end_sections: [Einzelnachweise, Weblinks, Literatur, Siehe auch, Anmerkungen]
