# English. StyleTTS2's own lists read hyphenated words apart, and years in pairs.
split_hyphens: true
numbers: {ordinal: spellout-ordinal, cardinal: spellout-numbering, year: spellout-numbering-year}

tables:
  # These stand before a name or a number, so their full stop never ends a sentence.
  titles: {
    Mr.: Mr, Mrs.: Mrs, Ms.: miz, Dr.: doctor, Prof.: professor, Rev.: reverend, Gen.: general, Col.: colonel,
    Lt.: lieutenant, Capt.: captain, Sgt.: sergeant, Maj.: major, Gov.: governor, Sen.: senator, Rep.: representative,
    Hon.: honorable, Mt.: mount, Ft.: fort, vs.: versus, v.: versus, e.g.: for example, i.e.: that is, cf.: compare,
    approx.: approximately, lit.: literally, a.k.a.: also known as,
  }
  counters: {
    No.: number, "no.": number, Nos.: numbers, Vol.: volume, vol.: volume, pp.: pages, p.: page, Fig.: figure,
    c.: circa, ca.: circa, b.: born, d.: died, r.: reigned, Op.: opus,
  }
  # These may end a sentence too.
  abbreviations: {
    etc.: et cetera, et al.: and others, Jr.: junior, Sr.: senior, Inc.: incorporated, Ltd.: limited, Co.: company,
    Corp.: corporation, Bros.: brothers, Ave.: avenue, St.: street, a.m.: eigh-em, p.m.: PM, A.M.: eigh-em, P.M.: PM,
    B.C.: BC, A.D.: AD, Ph.D.: PhD,
  }
  initialisms: {U.S.: U-S, U.S.A.: USA, U.K.: UK, U.N.: U-N, D.C.: DC, U.S.S.R.: USSR}
  decades: {
    "0": hundreds, "1": tens, "2": twenties, "3": thirties, "4": forties, "5": fifties, "6": sixties,
    "7": seventies, "8": eighties, "9": nineties,
  }
  numbered: {
    War: War, Part: Part, part: part, Chapter: Chapter, chapter: chapter, Book: Book, Volume: Volume, Act: Act, Scene: Scene,
    Article: Article, Section: Section, Title: Title, Type: Type, type: type, Class: Class, class: class,
    Phase: Phase, phase: phase, Stage: Stage, Level: Level, Division: Division, Mark: Mark, Bowl: Bowl,
    Apollo: Apollo, Saturn: Saturn, Apple: Apple, Vatican: Vatican, Group: Group, Series: Series,
  }
  rulers: {
    Charles: Charles, Elizabeth: Elizabeth, Henry: Henry, James: James, George: George, Edward: Edward,
    William: William, Richard: Richard, Louis: Louis, Napoleon: Napoleon, Alexander: Alexander, Philip: Philip,
    Francis: Francis, Frederick: Frederick, Nicholas: Nicholas, Constantine: Constantine, Darius: Darius,
  }
  months: {
    Jan: January, Feb: February, Mar: March, Apr: April, Jun: June, Jul: July, Aug: August, Sep: September,
    Sept: September, Oct: October, Nov: November, Dec: December,
  }
  month_names: {
    January: "", February: "", March: "", April: "", May: "", June: "", July: "", August: "", September: "",
    October: "", November: "", December: "",
  }
  half_day: {a: eigh-em, p: PM}
  large: {k: thousand, m: million, mn: million, b: billion, bn: billion, tn: trillion}
  periods: {mo: month, wk: week, yr: year, hr: hour, day: day, month: month, week: week, year: year, hour: hour}
  clock: {
    zero one: oh one, zero two: oh two, zero three: oh three, zero four: oh four, zero five: oh five, zero six: oh six,
    zero seven: oh seven, zero eight: oh eight, zero nine: oh nine,
  }
  weekdays: {
    Mon: Monday, Tue: Tuesday, Wed: Wednesday, Thu: Thursday, Fri: Friday, Sat: Saturday, Sun: Sunday, Monday: Monday,
    Tuesday: Tuesday, Wednesday: Wednesday, Thursday: Thursday, Friday: Friday, Saturday: Saturday, Sunday: Sunday,
  }

rules:
  # After a question, "No." is the answer. After a name and before none, "Dr." is a street.
  - {when: 'No\. \d', match: '(?<=\? )No\. (?=\d)', say: 'No . '}
  - {when: ' Dr\.', match: '(?<=\w \p{Lu}\p{Ll}+ )Dr\.(?:(?=,| \p{Ll})|(?=$)(?<=(\.)))', say: 'Drive{1}'}
  - {when: &word_range '[a-z]\.?[-–][A-Z]', match: '\b(%{weekdays})\.?[-–](%{weekdays})\b', say: '{1|weekdays} to {2|weekdays}'}
  - {when: *word_range, match: '\b(%{months}|%{month_names})\.?[-–](%{months}|%{month_names})\b', say: '{1|months} to {2|months}'}
  - {when: '(?i)[ap]m ?[-–]', match: '(?i)(?<=\d ?[ap]m) ?[-–] ?(?=\d)', say: ' to '}
  - {when: '\d-\d', match: '(?<=\b(?:won|wins?|lost|beat|leads?|led|scored?|ended|was|is) (?:\p{L}+ )?\d{1,3})-(?=\d{1,3}(?![\w%-]|[.,]\d))', say: ' to '}
  - {when: '\d:\d\b', match: '(?<![\d:])(\d{1,3}):(\d)(?![\w:]|[.,]\d)', say: '{1} to {2}'}
  - {when: &times '\d ?[x×]', match: '(?<=(?<!\b0)(?<=\d) ?)x(?= ?\d)', say: ' by '}
  - {when: *times, match: '(?<=\b\d+)x\b', say: ' times'}
  - {when: '\d[''′] ?\d', match: '(?<![\d°] ?)\b(\d)[''′] ?(\d|1[01])(?:["″”]|''''|\b(?![''′]))', say: '{1} foot {2}'}
  - {when: '(?i)dial|code|pin|ext', match: '(?i)(?<=\b(?:dial|(?:zip|postal|area|security) code|zip|pin|extension)(?: is|:)? )(\d{3,})\b(?![.,]\d)', say: '{1|digits}'}

  - {when: &stop '\.\D', match: '(?<![\w.])(%{titles}) ?(?=\S)(?!,)', say: '{1|titles} '}
  - {when: '\.,', match: '(?<![\w.])(%{titles})(?=,)', say: '{1|titles}'}
  - {when: '\. ?\d', match: '(?<![\w.])(%{counters}) ?(?=\d)', say: '{1|counters} '}
  - {when: 'St\.', match: '\bSt\.(?= \p{Lu})(?<!(?:\d\w\w|\d \p{Lu}\w+|Main|Wall|High) St\.)', say: saint}
  - {when: &initialism '[UD]\.[SKNC]\.', match: '\b(%{initialisms})(?=$| (?:The|It|In|He|She|They|This|A)\b)', say: '{1|initialisms}.'}
  - {when: *initialism, match: '\b(%{initialisms})', say: '{1|initialisms}'}
  - {when: &closing '(?:etc|al|[JS]r|Inc|Ltd|Co|rp|os|Ave|St|\.[mMCD])\.', match: '(?<![\w.])(%{abbreviations})(?=$| \p{Lu})', say: '{1|abbreviations}.'}
  - {when: *closing, match: '(?<![\w.])(%{abbreviations})', say: '{1|abbreviations}'}

  - {when: &roman ' [IVXL]+\b', match: '\b(%{numbered}) (%{roman})\b(?!-)', say: '{1} {2|roman|cardinal}'}
  - {when: *roman, match: '\b(%{rulers}) ([IVX])\b(?!\. \p{Lu}|-)', say: '{1} the {2|roman|ordinal}'}
  - {when: '[IVX]{2}', match: '(?<=\p{Lu}\p{Ll}+ )(?=[IVX]{2})(%{roman})\b', say: 'the {1|roman|ordinal}'}

  - when: &month '(?i)\d[a-z]{0,2} [adfjmnos][aceopu][bcglnprtvy]|\b[adfjmnos][aceopu][bcglnprtvy][a-z]*\.?[ -]\d'
    match: '(?i)\b(%{months})\b\.?[ -](?=\d)'
    say: '{1|title|months} '
  - {when: *month, match: '(?i)(?<=\d(?:st|nd|rd|th)? )(%{months})\b(?:\.(?! (?-i:\p{Lu})))?', say: '{1|title|months}'}
  - when: *month
    match: '(?i)(?:\b(the) )?(?<![\w.,:–-])(0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)? (?!(?-i:may|march)\b(?! \d))(%{month_names})\b'
    say: 'the {2|int|ordinal} of {3}'
  - {when: *month, match: '(?i)\b(%{month_names}) (0?[1-9]|[12]\d|3[01])\b(?![.,:]\d|%)', say: '{1} {2|int|ordinal}'}
  - when: &half_day '\d ?(?:[apAP][mM]\b|eigh-em)'
    match: '(?<![\d.:,])(0?\d|1[0-2])(?:[.:]00)? ?(?i:([ap])m)\b'
    say: '{1|int|cardinal} {2|lower|half_day}'
  - {when: *half_day, match: '(?<![\d.:,])(0?\d|1[0-2])[.:]00 ?(?=eigh-em)', say: '{1|int|cardinal} '}
  - {when: *half_day, match: '(?<![\d.:,])(0?\d|1[0-2])\.(?=[0-5]\d ?(?:(?i:[ap]m)\b|eigh-em))', say: '{1}:'}
  - {when: *half_day, match: '(?<=:\d\d) ?(?i:([ap])m)\b', say: ' {1|lower|half_day}'}
  - {when: &decade '0''?s\b', match: '\b2000''?s\b', say: two thousands}
  - {when: *decade, match: '(?<![\d.,])(1\d|20)(\d)0''?s\b', say: '{1|cardinal} {2|decades}'}
  - {when: *decade, match: '''?(?<![\d.,])([2-9])0''?s\b', say: '{1|decades}'}
  - {when: &money '[$€£¥₩₹]', match: '([$€£¥₩₹]\d[\d.,]{0,20}) ?(?i:(%{large}))\b', say: '{1} {2|lower|large}'}
  - {when: *money, match: '(?<=\d|illion)/(%{periods})\b', say: ' per {1|periods}'}
  - {when: '/\d+[a-zA-Z]', match: '(?<=\d/\d{1,6})(?i:st|nd|rd|th)s?\b', say: ''}
  - {when: '#\d', match: '#(?=\d)', say: 'number '}

reading:
  respell:
    - {match: '\bhundred (?!thousand|[mbt]r?illion|and|quadrillion)', say: 'hundred and '}
    - {match: '(?<=thousand|illion) (?!.*(?:hundred|thousand|illion))(?<!^two thousand )', say: ' and '}
  words: {range: to, plus: plus, per: per, dot: dot, at: at, slash: slash, dash: dash, underscore: underscore, equals: equals,
    less: less than, greater: greater than, at_most: at most, at_least: at least, squared: squared, cubed: cubed, power: to the power of}
  singular_after: '\b[Aa]n? (?:[$€£]?\d\S*(?: \w+)? \()?$'
  date: '{month|month} {day|ordinal} {year|year}'
  time: {"00": '{hour|cardinal} o''clock', other: '{hour|cardinal} {minute|padded|clock}'}
  time_with_seconds: '{hour|hours} {minute|minutes} and {second|seconds}'
  fraction: {
    1/2: one half, /2: '{top|cardinal} halves', 1/4: one quarter, /4: '{top|cardinal} quarters',
    /0: '{top|cardinal} over zero', /1: '{top|cardinal} over one', 24/7: twenty-four seven, 9/11: nine eleven,
    one: 'one {bottom|ordinal}', other: '{top|cardinal} {bottom|ordinal}s',
  }
  mixed_fraction: {
    1/2: '{whole|cardinal} and a half', 1/4: '{whole|cardinal} and a quarter', other: '{whole|cardinal} and {fraction}',
  }
  symbols: {
    sq mi: square-mile, sqmi: square-mile, sq ft: square-foot, sqft: square-foot, sq km: square-kilometer,
    secs: duration-second, tsp: teaspoon, tbsp: tablespoon,
    sec: duration-second, hrs: duration-hour, mins: duration-minute, hp: horsepower, kph: kilometer-per-hour,
    Mbit: megabit, Gbit: gigabit, cc: cubic-centimeter, V: volt, W: power-watt, ¢: "", Rs: INR, Rs.: INR,
  }
  names: {JPY: yen, KRW: won}
  cents: {
    USD: &cent {one: cent, other: cents}, EUR: *cent, GBP: {one: penny, other: pence}, INR: {one: paisa, other: paise},
  }

templates: {
  as of: 'as of {1}', us$: '${1}', uss: 'USS {1}', hms: 'HMS {1}', circa: 'circa {1}', c.: 'circa {1}', frac: '{1}/{2}',
  nihongo: '{1}', ship: '{1} {2}', currency: '{1} {2}', val: '{1}', start date: '{1}', usd: '${1}', gbp: '£{1}',
}
end_sections: [References, External links, See also, Notes, Further reading, Bibliography, Footnotes, Sources, Citations]

homographs: en-us
