// The instructions on scalars that no pattern has.

// Transfers

class HalfTransfer<string half, string opcode, Relocation relocation>
    : Row<"Rx."#half#" = #u16", opcode#"ii1xxxxxPPiiiiiiiiiiiiii"> {
  let Ins = (ins u16_or_symbol:$i);
  let Encodings = [Concat<[NextHas<(fixups relocation:$i)>, Drawn]>];
}
def : HalfTransfer<"l", "01110001", R_HEX_LO16>;
def : HalfTransfer<"h", "01110010", R_HEX_HI16>;

def PAIR_OF_CONSTANTS
    : ActingRow<"Rdd = combine(##s8,#S8)", "011111000IIIIIIIPPIiiiiiiiiddddd",
                (COMBINE_II $d, $i, $I)>;
def : Row<"Rdd = combine(#s8,##U6)", "01111100100IIIIIPPIiiiiiiiiddddd"> { let Preference = -1; }
def : Row<"Rd = aslh(Rs)",           "01110000000sssssPP000000000ddddd">;
def : Row<"Rd = asrh(Rs)",           "01110000001sssssPP000000000ddddd">;
def : Row<"Rd = add(pc,##u6)",       "0110101001001001PP0iiiiii00ddddd">,
      Doing<[(set $d, (add PC, $i))]>;
def TO_CONTROL : Row<"Cd = Rs",      "01100010001sssssPP000000000ddddd">;
def : Row<"Cdd = Rss",               "01100011001sssssPP000000000ddddd">;
def FROM_CONTROL : Row<"Rd = Cs",    "01101010000sssssPP000000000ddddd">;
def : Row<"Rdd = Css",               "01101000000sssssPP000000000ddddd">;

// Under a predicate

class IfRow<string text, string drawn> : Row<"if ([!]Pu[.new]) "#text, drawn>;
class IfDoing<string text, string drawn, dag plain>
    : ActingRow<"if ([!]Pu[.new]) "#text, drawn, plain>;

def ADDI_IF    : IfRow<"Rd = add(Rs,##s8)",    "01110100nuusssssPPwiiiiiiiiddddd"> {
  let ActsAs = [Case<(when 0:$i), [(TFR $d, $s)]>, Always<[(ADDI $d, $s, $i)]>];
}
def TFRI_IF    : IfDoing<"Rd = ##s12",           "01111110nuu0iiiiPPwiiiiiiiiddddd", (TFRI $d, $i)>;
def COMBINE_IF : IfDoing<"Rdd = combine(Rs,Rt)", "11111101000sssssPPwtttttnuuddddd",
                         (COMBINE $d, $s, $t)>;
def : IfDoing<"Rd = add(Rs,Rt)", "11111011000sssssPPwtttttnuuddddd", (ADD $d, $s, $t)>;
def : IfDoing<"Rd = sub(Rt,Rs)", "11111011001sssssPPwtttttnuuddddd", (SUB $d, $t, $s)>;
def : IfDoing<"Rd = and(Rs,Rt)", "11111001000sssssPPwtttttnuuddddd", (AND $d, $s, $t)>;
def : IfDoing<"Rd = or(Rs,Rt)",  "11111001001sssssPPwtttttnuuddddd", (OR $d, $s, $t)>;
def : IfDoing<"Rd = xor(Rs,Rt)", "11111001011sssssPPwtttttnuuddddd", (XOR $d, $s, $t)>;
def : IfDoing<"Rd = aslh(Rs)",   "01110000000sssssPP10nwuu000ddddd", (ASLI $d, $s, 16)>;
def : IfDoing<"Rd = asrh(Rs)",   "01110000001sssssPP10nwuu000ddddd", (ASRI $d, $s, 16)>;
def : IfDoing<"Rd = zxtb(Rs)",   "01110000100sssssPP10nwuu000ddddd", (ANDI $d, $s, 255)>;
def : IfDoing<"Rd = sxtb(Rs)",   "01110000101sssssPP10nwuu000ddddd", (SXTB $d, $s)>;
def : IfDoing<"Rd = zxth(Rs)",   "01110000110sssssPP10nwuu000ddddd", (ZXTH $d, $s)>;
def : IfDoing<"Rd = sxth(Rs)",   "01110000111sssssPP10nwuu000ddddd", (SXTH $d, $s)>;

// Predicates

def : Row<"Pd = and(Ps,and(Pt,[!]Pu))", "01101011n00100ssPP0000ttuu0000dd">;
def : Row<"Pd = and(Ps,or(Pt,[!]Pu))",  "01101011n01100ssPP0000ttuu0000dd">;
def : Row<"Pd = or(Ps,and(Pt,[!]Pu))",  "01101011n10100ssPP0000ttuu0000dd">;
def : Row<"Pd = or(Ps,or(Pt,[!]Pu))",   "01101011n11100ssPP0000ttuu0000dd">;
def : Row<"Pd = [!]fastcorner9(Ps,Pt)", "01101011000n00ssPP1000tt100100dd">;
def : Row<"Pd = any8(Ps)",              "01101011100000ssPP000000000000dd">;
def : Row<"Pd = all8(Ps)",              "01101011101000ssPP000000000000dd">;

// A constant and a shifted register

foreach operation = [["and", "00"], ["or", "01"], ["add", "10"], ["sub", "11"]] in
  foreach shift = [["asl", "0"], ["lsr", "1"]] in
    def : Row<"Rx = "#operation[0]#"(##u8,"#shift[0]#"(Rx,#U5))",
              "11011110iiixxxxxPPiIIIIIiii"#shift[1]#"i"#operation[1]#"0">;

// Arithmetic

def : Row<"Rd = sat(Rss)",                        "10001000110sssssPP000000000ddddd">;
def : Row<"Rd = round(Rss):sat",                  "10001000110sssssPP000000001ddddd">;
def : Row<"Rd = abs(Rs):sat",                     "10001100100sssssPP000000101ddddd">;
def : Row<"Rd = neg(Rs):sat",                     "10001100100sssssPP000000110ddddd">;
def : Row<"Rd = sath(Rs)",                        "10001100110sssssPP000000100ddddd">;
def : Row<"Rd = satuh(Rs)",                       "10001100110sssssPP000000101ddddd">;
def : Row<"Rd = satub(Rs)",                       "10001100110sssssPP000000110ddddd">;
def : Row<"Rd = satb(Rs)",                        "10001100110sssssPP000000111ddddd">;
def : Row<"Rd = cround(Rs,#u5)",                  "10001100111sssssPP0iiiii000ddddd">;
def : Row<"Rd = round(Rs,#u5)[:sat]",             "10001100111sssssPP0iiiii1S0ddddd">;
def : Row<"Rdd = add(Rss,Rtt,Px):carry",          "11000010110sssssPP0ttttt0xxddddd">;
def : Row<"Rdd = sub(Rss,Rtt,Px):carry",          "11000010111sssssPP0ttttt0xxddddd">;
def : Row<"Rd = cround(Rs,Rt)",                   "11000110110sssssPP0ttttt000ddddd">;
def : Row<"Rd = round(Rs,Rt)[:sat]",              "11000110110sssssPP0ttttt1S0ddddd">;
def : Row<"Rdd = add(Rss,Rtt):sat",               "11010011011sssssPP0ttttt101ddddd">;
def : Row<"Rdd = add(Rss,Rtt):raw:lo",            "11010011011sssssPP0ttttt110ddddd">;
def : Row<"Rdd = add(Rss,Rtt):raw:hi",            "11010011011sssssPP0ttttt111ddddd">;
def : Row<"Rd = modwrap(Rs,Rt)",                  "11010011111sssssPP0ttttt111ddddd">;
def : Row<"Rd = add(Rt.l,Rs.[hl])[:sat]",         "11010101000sssssPP0tttttSh0ddddd">;
def : Row<"Rd = sub(Rt.l,Rs.[hl])[:sat]",         "11010101001sssssPP0tttttSh0ddddd">;
def : Row<"Rd = add(Rt.[HL],Rs.[hl])[:sat]:<<16", "11010101010sssssPP0tttttSHhddddd">;
def : Row<"Rd = sub(Rt.[HL],Rs.[hl])[:sat]:<<16", "11010101011sssssPP0tttttSHhddddd">;
def : Row<"Rx += add(Rs,##s8)",                   "11100010000sssssPP0iiiiiiiixxxxx">;
def : Row<"Rx -= add(Rs,##s8)",                   "11100010100sssssPP0iiiiiiiixxxxx">;
def : Row<"Rx += sub(Rt,Rs)",                     "11101111000sssssPP0ttttt011xxxxx">;
def : Row<"Rd = combine(Rt.h,Rs.h)",              "11110011100sssssPP0ttttt000ddddd">;
def : Row<"Rd = combine(Rt.h,Rs.l)",              "11110011101sssssPP0ttttt000ddddd">;
def : Row<"Rd = combine(Rt.l,Rs.h)",              "11110011110sssssPP0ttttt000ddddd">;
def : Row<"Rd = combine(Rt.l,Rs.l)",              "11110011111sssssPP0ttttt000ddddd">;

// Multiplication

def : Row<"Rd = add(##u6,mpyi(Rs,Rt))",                  "110101110iisssssPPitttttiiiddddd">;
def : Row<"Rd = add(##u6,mpyi(Rs,#U6))",                 "11011000IiisssssPPidddddiiiIIIII">;
def : Row<"Rd = add(Ru,mpyi(#u6:2,Rs))",                 "110111110iisssssPPidddddiiiuuuuu">;
def MPYI_NEGATED : Row<"Rd = -mpyi(Rs,#u8)",             "11100000100sssssPP0iiiiiiiiddddd">;
def : Row<"Rx += mpyi(Rs,##u8)",                         "11100001000sssssPP0iiiiiiiixxxxx">;
def : Row<"Rx -= mpyi(Rs,##u8)",                         "11100001100sssssPP0iiiiiiiixxxxx">;
def : Row<"Rx = add(Ru,mpyi(Rx,Rs))",                    "11100011000sssssPP0xxxxx000uuuuu">;
def : Row<"Rdd = mpy(Rs.[hl],Rt.[HL])[:<<1][:rnd]",      "11100100N0RsssssPP0ttttt0hHddddd">;
def : Row<"Rdd = mpyu(Rs.[hl],Rt.[HL])[:<<1]",           "11100100N10sssssPP0ttttt0hHddddd">;
def : Row<"Rdd = pmpyw(Rs,Rt)",                          "11100101010sssssPP0ttttt111ddddd">;
def : Row<"Rxx += mpy(Rs.[hl],Rt.[HL])[:<<1]",           "11100110N00sssssPP0ttttt0hHxxxxx">;
def : Row<"Rxx -= mpy(Rs.[hl],Rt.[HL])[:<<1]",           "11100110N01sssssPP0ttttt0hHxxxxx">;
def : Row<"Rxx += mpyu(Rs.[hl],Rt.[HL])[:<<1]",          "11100110N10sssssPP0ttttt0hHxxxxx">;
def : Row<"Rxx -= mpyu(Rs.[hl],Rt.[HL])[:<<1]",          "11100110N11sssssPP0ttttt0hHxxxxx">;
def : Row<"Rxx -= mpy(Rs,Rt)",                           "11100111001sssssPP0ttttt000xxxxx">;
def : Row<"Rxx ^= pmpyw(Rs,Rt)",                         "11100111001sssssPP0ttttt111xxxxx">;
def : Row<"Rxx -= mpyu(Rs,Rt)",                          "11100111011sssssPP0ttttt000xxxxx">;
def : Row<"Rd = mpy(Rs.[hl],Rt.[HL])[:<<1][:rnd][:sat]", "11101100N0RsssssPP0tttttShHddddd">;
def : Row<"Rd = mpyu(Rs.[hl],Rt.[HL])[:<<1]",            "11101100N10sssssPP0ttttt0hHddddd">;
def : Row<"Rd = mpy(Rs,Rt):rnd",                         "11101101001sssssPP0ttttt001ddddd">;
def : Row<"Rd = mpysu(Rs,Rt)",                           "11101101011sssssPP0ttttt001ddddd">;
def : Row<"Rd = mpy(Rs,Rt.h):<<1[:rnd]:sat",             "11101101101sssssPP0tttttR00ddddd">;
def : Row<"Rd = mpy(Rs,Rt.l):<<1:sat",                   "11101101101sssssPP0ttttt001ddddd">;
def : Row<"Rd = mpy(Rs,Rt):<<1",                         "11101101101sssssPP0ttttt010ddddd">;
def : Row<"Rd = mpy(Rs,Rt):<<1:sat",                     "11101101111sssssPP0ttttt000ddddd">;
def : Row<"Rd = mpy(Rs,Rt.l):<<1:rnd:sat",               "11101101111sssssPP0ttttt100ddddd">;
def : Row<"Rx += mpy(Rs.[hl],Rt.[HL])[:<<1][:sat]",      "11101110N00sssssPP0tttttShHxxxxx">;
def : Row<"Rx -= mpy(Rs.[hl],Rt.[HL])[:<<1][:sat]",      "11101110N01sssssPP0tttttShHxxxxx">;
def : Row<"Rx += mpyu(Rs.[hl],Rt.[HL])[:<<1]",           "11101110N10sssssPP0ttttt0hHxxxxx">;
def : Row<"Rx -= mpyu(Rs.[hl],Rt.[HL])[:<<1]",           "11101110N11sssssPP0ttttt0hHxxxxx">;
def : Row<"Rx += mpy(Rs,Rt):<<1:sat",                    "11101111011sssssPP0ttttt000xxxxx">;
def : Row<"Rx -= mpy(Rs,Rt):<<1:sat",                    "11101111011sssssPP0ttttt001xxxxx">;

// Logic

def : Row<"Rxx ^= xor(Rss,Rtt)",       "11001010100sssssPP0ttttt000xxxxx">;
def : Row<"Rx = or(Ru,and(Rx,##s10))", "1101101001ixxxxxPPiiiiiiiiiuuuuu">;
def : Row<"Rx |= or(Rs,##s10)",        "1101101010isssssPPiiiiiiiiixxxxx">;
def : Row<"Rx |= and(Rs,~Rt)",         "11101111001sssssPP0ttttt000xxxxx">;
def : Row<"Rx &= and(Rs,~Rt)",         "11101111001sssssPP0ttttt001xxxxx">;
def : Row<"Rx ^= and(Rs,~Rt)",         "11101111001sssssPP0ttttt010xxxxx">;
def : Row<"Rx &= and(Rs,Rt)",          "11101111010sssssPP0ttttt000xxxxx">;
def : Row<"Rx &= or(Rs,Rt)",           "11101111010sssssPP0ttttt001xxxxx">;
def : Row<"Rx &= xor(Rs,Rt)",          "11101111010sssssPP0ttttt010xxxxx">;
def : Row<"Rx |= xor(Rs,Rt)",          "11101111110sssssPP0ttttt001xxxxx">;
def : Row<"Rx ^= and(Rs,Rt)",          "11101111110sssssPP0ttttt010xxxxx">;
def : Row<"Rx ^= or(Rs,Rt)",           "11101111110sssssPP0ttttt011xxxxx">;

// Shifts

def : Row<"Rdd = asr(Rss,#u6):rnd", "10000000110sssssPPiiiiii111ddddd">;
def : Row<"Rxx -= asr(Rss,#u6)",    "10000010000sssssPPiiiiii000xxxxx">;
def : Row<"Rxx -= lsr(Rss,#u6)",    "10000010000sssssPPiiiiii001xxxxx">;
def : Row<"Rxx -= asl(Rss,#u6)",    "10000010000sssssPPiiiiii010xxxxx">;
def : Row<"Rxx -= rol(Rss,#u6)",    "10000010000sssssPPiiiiii011xxxxx">;
def : Row<"Rxx &= asr(Rss,#u6)",    "10000010010sssssPPiiiiii000xxxxx">;
def : Row<"Rxx &= lsr(Rss,#u6)",    "10000010010sssssPPiiiiii001xxxxx">;
def : Row<"Rxx &= asl(Rss,#u6)",    "10000010010sssssPPiiiiii010xxxxx">;
def : Row<"Rxx &= rol(Rss,#u6)",    "10000010010sssssPPiiiiii011xxxxx">;
def : Row<"Rd = asr(Rs,#u5):rnd",   "10001100010sssssPP0iiiii000ddddd">;
def : Row<"Rd = asl(Rs,#u5):sat",   "10001100010sssssPP0iiiii010ddddd">;
def : Row<"Rx &= asr(Rs,#u5)",      "10001110010sssssPP0iiiii000xxxxx">;
def : Row<"Rx &= lsr(Rs,#u5)",      "10001110010sssssPP0iiiii001xxxxx">;
def : Row<"Rx &= asl(Rs,#u5)",      "10001110010sssssPP0iiiii010xxxxx">;
def : Row<"Rx &= rol(Rs,#u5)",      "10001110010sssssPP0iiiii011xxxxx">;
def : Row<"Rdd = lsl(Rss,Rt)",      "11000011100sssssPP0ttttt110ddddd">;
def : Row<"Rd = asr(Rs,Rt):sat",    "11000110000sssssPP0ttttt000ddddd">;
def : Row<"Rd = asl(Rs,Rt):sat",    "11000110000sssssPP0ttttt100ddddd">;
def : Row<"Rd = lsl(Rs,Rt)",        "11000110010sssssPP0ttttt110ddddd">;
def : Row<"Rxx |= asr(Rss,Rt)",     "11001011000sssssPP0ttttt000xxxxx">;
def : Row<"Rxx |= lsr(Rss,Rt)",     "11001011000sssssPP0ttttt010xxxxx">;
def : Row<"Rxx |= asl(Rss,Rt)",     "11001011000sssssPP0ttttt100xxxxx">;
def : Row<"Rxx |= lsl(Rss,Rt)",     "11001011000sssssPP0ttttt110xxxxx">;
def : Row<"Rxx &= asr(Rss,Rt)",     "11001011010sssssPP0ttttt000xxxxx">;
def : Row<"Rxx &= lsr(Rss,Rt)",     "11001011010sssssPP0ttttt010xxxxx">;
def : Row<"Rxx &= asl(Rss,Rt)",     "11001011010sssssPP0ttttt100xxxxx">;
def : Row<"Rxx &= lsl(Rss,Rt)",     "11001011010sssssPP0ttttt110xxxxx">;
def : Row<"Rxx ^= asr(Rss,Rt)",     "11001011011sssssPP0ttttt000xxxxx">;
def : Row<"Rxx ^= lsr(Rss,Rt)",     "11001011011sssssPP0ttttt010xxxxx">;
def : Row<"Rxx ^= asl(Rss,Rt)",     "11001011011sssssPP0ttttt100xxxxx">;
def : Row<"Rxx ^= lsl(Rss,Rt)",     "11001011011sssssPP0ttttt110xxxxx">;
def : Row<"Rxx -= asr(Rss,Rt)",     "11001011100sssssPP0ttttt000xxxxx">;
def : Row<"Rxx -= lsr(Rss,Rt)",     "11001011100sssssPP0ttttt010xxxxx">;
def : Row<"Rxx -= asl(Rss,Rt)",     "11001011100sssssPP0ttttt100xxxxx">;
def : Row<"Rxx -= lsl(Rss,Rt)",     "11001011100sssssPP0ttttt110xxxxx">;
def : Row<"Rxx += asr(Rss,Rt)",     "11001011110sssssPP0ttttt000xxxxx">;
def : Row<"Rxx += lsr(Rss,Rt)",     "11001011110sssssPP0ttttt010xxxxx">;
def : Row<"Rxx += asl(Rss,Rt)",     "11001011110sssssPP0ttttt100xxxxx">;
def : Row<"Rxx += lsl(Rss,Rt)",     "11001011110sssssPP0ttttt110xxxxx">;
def : Row<"Rx |= asr(Rs,Rt)",       "11001100000sssssPP0ttttt000xxxxx">;
def : Row<"Rx |= lsr(Rs,Rt)",       "11001100000sssssPP0ttttt010xxxxx">;
def : Row<"Rx |= asl(Rs,Rt)",       "11001100000sssssPP0ttttt100xxxxx">;
def : Row<"Rx |= lsl(Rs,Rt)",       "11001100000sssssPP0ttttt110xxxxx">;
def : Row<"Rx &= asr(Rs,Rt)",       "11001100010sssssPP0ttttt000xxxxx">;
def : Row<"Rx &= lsr(Rs,Rt)",       "11001100010sssssPP0ttttt010xxxxx">;
def : Row<"Rx &= asl(Rs,Rt)",       "11001100010sssssPP0ttttt100xxxxx">;
def : Row<"Rx &= lsl(Rs,Rt)",       "11001100010sssssPP0ttttt110xxxxx">;
def : Row<"Rx -= asr(Rs,Rt)",       "11001100100sssssPP0ttttt000xxxxx">;
def : Row<"Rx -= lsr(Rs,Rt)",       "11001100100sssssPP0ttttt010xxxxx">;
def : Row<"Rx -= asl(Rs,Rt)",       "11001100100sssssPP0ttttt100xxxxx">;
def : Row<"Rx -= lsl(Rs,Rt)",       "11001100100sssssPP0ttttt110xxxxx">;
def : Row<"Rx += asr(Rs,Rt)",       "11001100110sssssPP0ttttt000xxxxx">;
def : Row<"Rx += lsr(Rs,Rt)",       "11001100110sssssPP0ttttt010xxxxx">;
def : Row<"Rx += asl(Rs,Rt)",       "11001100110sssssPP0ttttt100xxxxx">;
def : Row<"Rx += lsl(Rs,Rt)",       "11001100110sssssPP0ttttt110xxxxx">;

// Bits

def : Row<"Rdd = deinterleave(Rss)",        "10000000110sssssPP000000100ddddd">;
def : Row<"Rdd = interleave(Rss)",          "10000000110sssssPP000000101ddddd">;
def : Row<"Rdd = extractu(Rss,#u6,#U6)",    "10000001IIIsssssPPiiiiiiIIIddddd">;
def : Row<"Rxx = insert(Rss,#u6,#U6)",      "10000011IIIsssssPPiiiiiiIIIxxxxx">;
def : Row<"Rdd = mask(Pt)",                 "1000011000000000PP0000tt000ddddd">;
def : Row<"Rx = tableidxb(Rs,#u4,#S6):raw", "1000011100isssssPPIIIIIIiiixxxxx">;
def : Row<"Rx = tableidxh(Rs,#u4,#S6):raw", "1000011101isssssPPIIIIIIiiixxxxx">;
def : Row<"Rx = tableidxw(Rs,#u4,#S6):raw", "1000011110isssssPPIIIIIIiiixxxxx">;
def : Row<"Rx = tableidxd(Rs,#u4,#S6):raw", "1000011111isssssPPIIIIIIiiixxxxx">;
def : Row<"Rd = clb(Rss)",                  "10001000010sssssPP000000000ddddd">;
def : Row<"Rd = cl1(Rss)",                  "10001000010sssssPP000000100ddddd">;
def : Row<"Rd = normamt(Rss)",              "10001000011sssssPP000000000ddddd">;
def : Row<"Rd = add(clb(Rss),#s6)",         "10001000011sssssPPiiiiii010ddddd">;
def : Row<"Rdd = bitsplit(Rs,#u5)",         "10001000110sssssPP0iiiii100ddddd">;
def : Row<"Rd = ct1(Rss)",                  "10001000111sssssPP000000100ddddd">;
def : Row<"Rdd = extract(Rss,#u6,#U6)",     "10001010IIIsssssPPiiiiiiIIIddddd">;
def : Row<"Rd = clb(Rs)",                   "10001100000sssssPP000000100ddddd">;
def : Row<"Rd = cl1(Rs)",                   "10001100000sssssPP000000110ddddd">;
def : Row<"Rd = normamt(Rs)",               "10001100000sssssPP000000111ddddd">;
def : Row<"Rd = add(clb(Rs),#s6)",          "10001100001sssssPPiiiiii000ddddd">;
def : Row<"Rd = ct1(Rs)",                   "10001100010sssssPP000000101ddddd">;
def : Row<"Rd = mask(#u5,#U5)",             "100011010II00000PP1iiiiiIIIddddd">;
def : Row<"Rd = extract(Rs,#u5,#U5)",       "100011011IIsssssPP0iiiiiIIIddddd">;
def : Row<"Rx = insert(Rs,#u5,#U5)",        "100011110IIsssssPP0iiiiiIIIxxxxx">;
def : Row<"Rdd = extractu(Rss,Rtt)",        "11000001000sssssPP0ttttt000ddddd">;
def : Row<"Rdd = lfs(Rss,Rtt)",             "11000001100sssssPP0ttttt110ddddd">;
def : Row<"Rdd = extract(Rss,Rtt)",         "11000001110sssssPP0ttttt100ddddd">;
def : Row<"Rdd = decbin(Rss,Rtt)",          "11000001110sssssPP0ttttt110ddddd">;
def : Row<"Rd = clrbit(Rs,Rt)",             "11000110100sssssPP0ttttt010ddddd">;
def : Row<"Rd = togglebit(Rs,Rt)",          "11000110100sssssPP0ttttt100ddddd">;
def : Row<"Rx = insert(Rs,Rtt)",            "11001000000sssssPP0ttttt000xxxxx">;
def : Row<"Rd = extractu(Rs,Rtt)",          "11001001000sssssPP0ttttt000ddddd">;
def : Row<"Rd = extract(Rs,Rtt)",           "11001001000sssssPP0ttttt010ddddd">;
def : Row<"Rxx = insert(Rss,Rtt)",          "11001010000sssssPP0ttttt000xxxxx">;
def : Row<"Rd = parity(Rss,Rtt)",           "11010000000sssssPP0ttttt000ddddd">;
def : Row<"Rdd = bitsplit(Rs,Rt)",          "11010100001sssssPP0ttttt000ddddd">;
def : Row<"Rd = parity(Rs,Rt)",             "11010101111sssssPP0ttttt000ddddd">;

// Comparisons

def : Row<"Pd = [!]tstbit(Rs,Rt)",            "1100011100nsssssPP0ttttt000000dd">;
def : Row<"Pd = [!]bitsset(Rs,Rt)",           "1100011101nsssssPP0ttttt000000dd">;
def : Row<"Pd = [!]bitsclr(Rs,Rt)",           "1100011110nsssssPP0ttttt000000dd">;
def : Row<"Pd = cmpb.gt(Rs,Rt)",              "11000111110sssssPP0ttttt010000dd">;
def : Row<"Pd = cmph.eq(Rs,Rt)",              "11000111110sssssPP0ttttt011000dd">;
def : Row<"Pd = cmph.gt(Rs,Rt)",              "11000111110sssssPP0ttttt100000dd">;
def : Row<"Pd = cmph.gtu(Rs,Rt)",             "11000111110sssssPP0ttttt101000dd">;
def : Row<"Pd = cmpb.eq(Rs,Rt)",              "11000111110sssssPP0ttttt110000dd">;
def : Row<"Pd = cmpb.gtu(Rs,Rt)",             "11000111110sssssPP0ttttt111000dd">;
def : Row<"Pd = tlbmatch(Rss,Rt)",            "11010010000sssssPP1ttttt011000dd">;
def : Row<"Pd = boundscheck(Rss,Rtt):raw:lo", "11010010000sssssPP1ttttt100000dd">;
def : Row<"Pd = boundscheck(Rss,Rtt):raw:hi", "11010010000sssssPP1ttttt101000dd">;
def : Row<"Pd = cmpb.eq(Rs,#u8)",             "11011101000sssssPP0iiiiiiii000dd">;
def : Row<"Pd = cmph.eq(Rs,##s8)",            "11011101000sssssPP0iiiiiiii010dd">;
def : Row<"Pd = cmpb.gt(Rs,#s8)",             "11011101001sssssPP0iiiiiiii000dd">;
def : Row<"Pd = cmph.gt(Rs,##s8)",            "11011101001sssssPP0iiiiiiii010dd">;
def : Row<"Pd = cmpb.gtu(Rs,##u7)",           "11011101010sssssPP00iiiiiii000dd">;
def : Row<"Pd = cmph.gtu(Rs,##u7)",           "11011101010sssssPP00iiiiiii010dd">;

// Floating point

def : Row<"Rdd = convert_df2d(Rss)",     "10000000111sssssPP000000000ddddd">;
def : Row<"Rdd = convert_df2ud(Rss)",    "10000000111sssssPP000000001ddddd">;
def : Row<"Rdd = convert_sf2ud(Rs)",     "10000100100sssssPP000000011ddddd">;
def : Row<"Rdd = convert_sf2d(Rs)",      "10000100100sssssPP000000100ddddd">;
def : Row<"Pd = sfclass(Rs,#u5)",        "10000101111sssssPP0iiiii000000dd">;
def : Row<"Rd = convert_df2uw(Rss)",     "10001000011sssssPP000000001ddddd">;
def : Row<"Rd = convert_df2w(Rss)",      "10001000100sssssPP000000001ddddd">;
def : Row<"Rd = convert_sf2uw(Rs)",      "10001011011sssssPP000000000ddddd">;
def : Row<"Rd = convert_sf2w(Rs)",       "10001011100sssssPP000000000ddddd">;
def : Row<"Rd = sffixupr(Rs)",           "10001011101sssssPP000000000ddddd">;
def : Row<"Rd,Pe = sfinvsqrta(Rs)",      "10001011111sssssPP0000000eeddddd">;
def : Row<"Rd = sfmake(#u10):pos",       "1101011000i00000PPiiiiiiiiiddddd">;
def : Row<"Rd = sfmake(#u10):neg",       "1101011001i00000PPiiiiiiiiiddddd">;
def : Row<"Rdd = dfmake(#u10):pos",      "1101100100i00000PPiiiiiiiiiddddd">;
def : Row<"Rdd = dfmake(#u10):neg",      "1101100101i00000PPiiiiiiiiiddddd">;
def : Row<"Pd = dfclass(Rss,#u5)",       "11011100100sssssPP0000iiiii100dd">;
def : Row<"Rdd = dfmax(Rss,Rtt)",        "11101000001sssssPP0ttttt011ddddd">;
def : Row<"Rdd = dfmin(Rss,Rtt)",        "11101000110sssssPP0ttttt011ddddd">;
def : Row<"Rd = sffixupn(Rs,Rt)",        "11101011110sssssPP0ttttt000ddddd">;
def : Row<"Rd = sffixupd(Rs,Rt)",        "11101011110sssssPP0ttttt001ddddd">;
def : Row<"Rd,Pe = sfrecipa(Rs,Rt)",     "11101011111sssssPP0ttttt1eeddddd">;
def : Row<"Rx -= sfmpy(Rs,Rt)",          "11101111000sssssPP0ttttt101xxxxx">;
def : Row<"Rx += sfmpy(Rs,Rt):lib",      "11101111000sssssPP0ttttt110xxxxx">;
def : Row<"Rx -= sfmpy(Rs,Rt):lib",      "11101111000sssssPP0ttttt111xxxxx">;
def : Row<"Rx += sfmpy(Rs,Rt,Pu):scale", "11101111011sssssPP0ttttt1uuxxxxx">;
