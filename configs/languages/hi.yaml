# Hindi. A vertical bar is often typed for the danda.
tables:
  titles: {डॉ.: डॉक्टर, डा.: डॉक्टर, प्रो.: प्रोफ़ेसर, पं.: पंडित, स्व.: स्वर्गीय, डॉ॰: डॉक्टर, पं॰: पंडित}
  abbreviations: {
    ई. पू.: ईसा पूर्व, ई.पू.: ईसा पूर्व, ई॰पू॰: ईसा पूर्व, ई॰ पू॰: ईसा पूर्व, ई.: ईसवी, ई॰: ईसवी, कि.मी.: किमी, कि॰मी॰: किमी,
    कि.ग्रा.: किग्रा, से.मी.: सेमी,
  }
  # The first few ordinals are words of their own.
  first: {"1": पह, "2": दूस, "3": तीस, "4": चौ, "6": छ}
  english: {1st: फ़र्स्ट, 2nd: सेकंड, 3rd: थर्ड, 4th: फ़ोर्थ, 5th: फ़िफ्थ, 6th: सिक्स्थ, 7th: सेवंथ, 8th: एट्थ, 9th: नाइंथ, 10th: टेंथ}

rules:
  - {when: '\|', match: ' ?\|(?= |$)', say: '.'}
  - {when: &stop '[.॰]', match: '(?<![\w.])(%{titles}) ?(?=\w)', say: '{1|titles} '}
  - {when: *stop, match: '(?<=\d ?)(%{abbreviations})', say: ' {1|abbreviations}'}
  - {when: '[1-6१-६][लरथठ]', match: '(?<!\d)(1(?=ल)|[23](?=र)|4(?=थ)|6(?=ठ))(?=.[ाीे]\b)', say: '{1|first}'}
  - {when: '\d[snrt]', match: '\b(%{english})\b', say: '{1|english}'}
  - {when: '\d[snrt]', match: '(?<=\d)(?:st|nd|rd|th)\b', say: वां}
  - {when: '\dx\d', match: '(?<=\d)x(?=\d)', say: ' बाई '}

# espeak-ng loses the syllable of एँ, and reads ँ before a consonant as n. There, Marathi's ळ holds the nasal's place.
before_g2p:
  - ['(?<=[एऐओऔईेैोौीि])ँ', ं]
  - [ळ, ल]
  - ['ँ(?=[क-ह])', ळ्]
after_g2p:
  - ['(ː?)(?:ɭ|l\.)', "\u0303\\1"]
reading:
  suffixes: true
  year_in_hundreds: सौ
  words: {range: से, plus: प्लस, per: प्रति, dot: डॉट, at: ऐट, slash: स्लैश, dash: डैश,
    less: कम, greater: ज़्यादा, at_most: अधिकतम, at_least: कम से कम, squared: का वर्ग, cubed: का घन, power: की घात}
  time: {"00": '{hour|cardinal} बजे', other: '{hour|cardinal} बजकर {minute|int|cardinal} मिनट'}
  time_with_seconds: '{hour|cardinal} बजकर {minute|int|cardinal} मिनट {second|int|cardinal} सेकंड'
  time_marks: [बजे]
  fraction: {1/2: आधा, other: '{top|cardinal} बटा {bottom|cardinal}'}
  mixed_fraction: '{whole|cardinal} और {fraction}'
  symbols: {
    रु.: INR, रु: INR, Rs: INR, Rs.: INR, किमी: length-kilometer, सेमी: length-centimeter, मिमी: millimeter, किग्रा: kilogram,
    in: length-inch, t: tonne, yr: duration-year, ac: area-acre, K: kelvin, s: duration-second,
  }
  names: {INR: {"1": रुपया, other: रुपए}, GBP: पाउंड, TRY: लीरा, KRW: वॉन, JPY: येन, BDT: टका, NGN: नाइरा, tonne: टन}
  cents: {INR: {"1": पैसा, other: पैसे}, BDT: पैसे, USD: सेंट, EUR: सेंट, GBP: पेंस, TRY: कुरुश}

templates: {उद्धरण आवश्यक: '', तथ्य: '', कृपया उद्धरण जोड़ें: '', मृत कड़ी: '', audio: '', परिवर्तित: '{measure}'}
end_sections: [सन्दर्भ, संदर्भ, बाहरी कड़ियाँ, इन्हें भी देखें]
