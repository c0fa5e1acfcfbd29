{{ sqlgain.drift(ref('prospects'), baseline=ref('customers')) }}
