"""What recall knows of English, beyond what a suffix stemmer does."""

_MONTHS = "january february march april may june july august september october november december"
MONTHS = _MONTHS.split()

# These carry a question's grammar, not its topic. Words that are also names, such as May and Will, are left out.
_FUNCTION_WORDS = """
    a about after again all also am an and any are as at be because been before being both but by can could d did do
    does doing during each for from had has have having he her here hers herself him himself his how i if in into is
    it its itself just ll m me might more most must my myself of on once only or other our ours ourselves out over own
    re s same she should so some such t than that the their theirs them themselves then there these they this those
    through to too up ve very was we were what when where which while who whom whose why with would you your yours
    yourself
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())

_IRREGULAR = """
    arise arose arisen, beat beaten, become became, begin began begun, bend bent, bite bitten, bleed bled,
    blow blew blown, break broke broken, breed bred, bring brought, build built, burn burnt, buy bought, catch caught,
    choose chose chosen, come came, deal dealt, dig dug, draw drew drawn, dream dreamt, drink drank drunk,
    drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, flee fled,
    fly flew flown, forbid forbade forbidden, forget forgot forgotten, forgive forgave forgiven, freeze froze frozen,
    get got gotten, give gave given, go went gone goes, grow grew grown, hang hung, hear heard, hide hid hidden,
    hold held, keep kept, know knew known, lay laid, lead led, learn learnt, leave left, lend lent, lose lost,
    make made, mean meant, meet met, overcome overcame, pay paid, rebuild rebuilt, rewrite rewrote rewritten,
    ride rode ridden, ring rang rung, rise risen, run ran, say said, see saw seen, seek sought, sell sold, send sent,
    shake shook shaken, shoot shot, show shown, shrink shrank shrunk, sing sang sung, sink sank sunk, sit sat,
    sleep slept, slide slid, speak spoke spoken, spend spent, spin spun, stand stood, steal stole stolen, stick stuck,
    strike struck, swear swore sworn, sweep swept, swim swam swum, take took taken, teach taught, tear tore torn,
    tell told, think thought, throw threw thrown, undergo underwent undergone, understand understood,
    wake woke woken, wear wore worn, win won, withdraw withdrew withdrawn, withhold withheld, write wrote written,
    child children, criterion criteria, foot feet, goose geese, half halves, index indices, knife knives, man men,
    matrix matrices, mouse mice, shelf shelves, tooth teeth, wife wives, wolf wolves, woman women
"""
BASE_FORMS = {form: base for base, *forms in map(str.split, _IRREGULAR.split(",")) for form in forms}
