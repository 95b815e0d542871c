# Caveman's rules. docs/engines.md describes the fields.
# No phrase may drop or weaken a negation, a quantity or an obligation, and each must save a token.

- name: openers
  level: lite
  at: start
  drop:
    [
      "it is important to note that", "it's important to note that", "it is worth noting that",
      "it's worth noting that", "it is worth mentioning that", "it's worth mentioning that",
      "it is worth pointing out that", "it is important to remember that", "it is important to understand that",
      "it is interesting to note that", "it goes without saying that", "it turns out that", "please note that",
      "note that", "also note that", "note also that", "notice that", "please be aware that", "be aware that",
      "keep in mind that", "please keep in mind that", "bear in mind that", "as you can see,", "as you may know,",
      "as you know,", "as mentioned above,", "as mentioned earlier,", "as previously mentioned,", "as noted above,",
      "as we saw earlier,", "as a matter of fact,", "at the end of the day,", "needless to say,", "in other words,",
      "to put it simply,", "simply put,", "put simply,", "to be honest,", "to be clear,", "of course,", "in fact,",
      "in essence,", "basically,", "essentially,", "actually,", "obviously,", "clearly,", "naturally,", "honestly,",
      "frankly,", "indeed,", "interestingly,", "fortunately,", "unfortunately,", "additionally,", "in addition,",
      "furthermore,", "moreover,", "namely,", "well,",
    ]
  examples:
    - { from: "It is important to note that the cache is shared.", to: "The cache is shared." }
    - { from: "Basically, kubectl reads the file.", to: "kubectl reads the file." }
    - { from: "Write a note that explains the change.", to: "Write a note that explains the change." }

- name: filler
  level: lite
  drop: [please, kindly, basically, actually, simply, really, obviously, honestly, definitely, certainly, "go ahead and"]
  notBefore: [put, as, because, do, and, or, enough]
  notAfter: [more, most, as, very, quite, almost, to, a, an]
  examples:
    - { from: "You can simply run the installer.", to: "You can run the installer." }
    - { from: "It is not simply a cache.", to: "It is not simply a cache." }
    - { from: "It is almost certainly a cache.", to: "It is almost certainly a cache." }

- name: wordy-phrases
  level: lite
  replace:
    in order to: to
    in order for: for
    so as to: to
    due to the fact that: because
    owing to the fact that: because
    for the reason that: because
    in light of the fact that: because
    despite the fact that: although
    in spite of the fact that: although
    in spite of: despite
    in the event that: if
    in the case that: if
    in the case where: if
    in cases where: when
    in situations where: when
    on the condition that: if
    at this point in time: now
    at the present time: now
    for the time being: for now
    until such time as: until
    prior to: before
    subsequent to: after
    during the course of: during
    with regard to: about
    with regards to: about
    in regard to: about
    when it comes to: for
    for the purposes of: for
    by means of: via
    through the use of: via
    in conjunction with: with
    in combination with: with
    as a result of: because of
    in the absence of: without
    with the exception of: except
    on a regular basis: regularly
    on the other hand,: however,
    is able to: can
    are able to: can
    has the ability to: can
    have the ability to: can
    it is possible to: you can
    it's possible to: you can
    make use of: use
    makes use of: uses
    making use of: using
    take into account: consider
    takes into account: considers
    take into consideration: consider
    take a look at: see
    have a look at: see
    make a decision: decide
    make changes to: change
    is dependent on: depends on
    is applicable to: applies to
    for more information about: for more on
    for more information on: for more on
    for more information,: for more,
    for further information,: for more,
    the reason why: why
    the way in which: how
    each and every: every
    first and foremost,: first,
    all of the: all the
    outside of the: outside the
    inside of the: inside the
    you would like to: you want to
  notAfter: [the, a, an, their, its, just, works, work, files, sorted, listed, run, applied, processed]
  examples:
    - { from: "In order to build it, make use of the script.", to: "To build it, use the script." }
    - { from: "It fails due to the fact that the disk is full.", to: "It fails because the disk is full." }
    - { from: "Tasks run in order to the end.", to: "Tasks run in order to the end." }

- name: pleasantries
  level: full
  at: start
  drop:
    [
      "sure,", "sure!", "certainly!", "absolutely!", "of course!", "great question!", "hello,", "hi,", "hi there,",
      "thanks in advance.", "okay,", "ok,", "so,", "feel free to", "i would like you to", "i'd like you to",
      "i was wondering if you could", "i would appreciate it if you could", "could you please", "can you please",
      "would you please", "this means that", "what this means is that", "in this section,", "that being said,",
    ]
  examples:
    - { from: "Sure! I was wondering if you could fix tests.", to: "fix tests." }

- name: shorter-phrases
  level: full
  replace:
    can be used to: can
    allows you to: lets you
    enables you to: lets you
    make sure that: ensure
    ensure that: ensure
    ensures that: ensures
    means that: means
    at the same time: simultaneously
    as opposed to: versus
    in addition to: besides
    for more information.: for more.
    for more details.: for more.
    in this case,: here,
    as a result,: so
    therefore,: so
    however,: but
  notAfter: [the, a, an, any, "only", even]
  examples:
    - { from: "This flag allows you to skip hooks.", to: "This flag lets you skip hooks." }

- name: definite-article
  level: full
  drop: [the]
  notBefore: [few, little, most, least, more, less, one, two, three, number, second, and, or, is, to, in, of]
  examples:
    - { from: "Remove the file from the index.", to: "Remove file from index." }
    - { from: "Pick the most recent of the few left.", to: "Pick the most recent of the few left." }

- name: indefinite-articles
  level: full
  drop: [a, an]
  beforeNoun: true
  notBefore:
    [
      few, little, lot, bit, couple, number, single, pair, dozen, half, third, quarter, hundred, thousand, million,
      billion, second, minute, hour, day, week, month, year, byte, time, while, great, good, and, for, from, with,
      into, onto, over, before, after, then, than, when, where, but, can, may, will, would, could, did, had, are,
      were, the, that, which, first, again, instead, minus, mod, until, without,
    ]
  notAfter: [set, let, if, and, or, once, twice, half, quite, many, per, than, press, column, field, table, vitamin]
  examples:
    - { from: "Create a branch with an empty commit.", to: "Create branch with empty commit." }
    - { from: "Then set a to 1 and wait a minute.", to: "Then set a to 1 and wait a minute." }
    - { from: "When a exceeds b, retry a few times.", to: "When a exceeds b, retry a few times." }

- name: telegram-phrases
  level: ultra
  replace:
    you can also: can also
    you can: can
    you will: you
    it will be: it is
    there is no: "no"
    there are no: "no"
    it is also: also
  examples:
    - { from: "If there is no lock, you can retry.", to: "If no lock, can retry." }

- name: telegram-words
  level: ultra
  drop: [is, are, be, will, "will be", "has been", "have been", also, very, your, our, its, their, "there is", "there are"]
  notBefore: [to, and, or, but, if, own, few, little, many, much, than, of, it, you, they, there, this]
  notAfter: [as, that, which, what, to, can, may, might, could, would, at, free, it, they, you, we]
  examples:
    - { from: "Your files will be copied when hooks are enabled.", to: "files copied when hooks enabled." }
    - { from: "It is not sure, and must be checked.", to: "It is not sure, and must be checked." }
