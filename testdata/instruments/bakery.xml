<?xml version="1.0"?>
<trace-query-result>
<node xpath='//trace-toc[1]/run[1]/data[1]/table[1]'><schema name="thread-info"><col><mnemonic>thread</mnemonic></col></schema>
<row><thread id="1" fmt="Main Thread  0x65 (bakery, pid: 40)"><tid id="2" fmt="0x65">101</tid><process id="3" fmt="bakery (40)"><pid id="4" fmt="40">40</pid></process></thread></row>
</node>
<node xpath='//trace-toc[1]/run[1]/data[1]/table[2]'><schema name="time-profile"><col><mnemonic>time</mnemonic></col><col><mnemonic>thread</mnemonic></col><col><mnemonic>thread-state</mnemonic></col><col><mnemonic>stack</mnemonic></col><col><mnemonic>weight</mnemonic></col></schema>
<row><sample-time id="5">1000000</sample-time><thread ref="1"/><thread-state id="6">Running</thread-state><backtrace id="7"><frame id="8" name="Tray&lt;int&gt;::crème()" addr="0x100001041"><binary id="9" name="bakery" UUID="AB-12" load-addr="0x100000000" path="/srv/bakery"/><source line="20"><path id="10">/srv/tray.cc</path></source></frame><frame id="11" name="main" addr="0x100002000"><binary ref="9"/></frame></backtrace><weight id="12" fmt="1.00 ms">1000000</weight></row>
<row><sample-time id="13">2000000</sample-time><thread ref="1"/><thread-state id="14">Blocked</thread-state><tagged-backtrace id="15"><backtrace ref="7"/><uint64>0</uint64></tagged-backtrace><weight id="16">5000000</weight></row>
<row><sample-time ref="13"/><thread id="17" fmt="io (pool) (0x66) (bakery, pid: 40)"><tid id="18">102</tid><process ref="3"/></thread><thread-state ref="6"/><tagged-backtrace id="19"><frame id="20" name="0x100000500" addr="0x100000500"><binary ref="9"/></frame><frame id="21" name="_$LT$oven..Door$GT$::open::h0123456789abcdef" addr="0x100000900"><binary ref="9"/></frame></tagged-backtrace><weight ref="12"/></row>
<row><sample-time id="22">3000000</sample-time><thread ref="17"/><thread-state ref="6"/><sentinel/><weight ref="12"/></row>
</node>
<node xpath='//trace-toc[1]/run[2]/data[1]/table[2]'>
<row><sample-time ref="5"/><thread ref="1"/><thread-state ref="6"/><backtrace ref="7"/><cycle-weight id="23">335273</cycle-weight></row>
</node>
</trace-query-result>
